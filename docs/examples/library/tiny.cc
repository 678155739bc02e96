// Writes a recording of two samples.
#include <perfref/file/staged_output.h>
#include <perfref/file/writer.h>
#include <perfref/format/record.h>

#include <print>

using namespace perfref;

void write_recording(const Path& path) {
  const Event event =
      make_event({.type = EventType::software,
                  .sample_period = 1000,
                  .sample_type = sample_bit("IP") | sample_bit("TID") | sample_bit("TIME")});
  StagedOutput file(path, /*is_directory=*/false);
  Writer writer(file.output(), {});
  must(writer.add_event(event.attr, {}));
  for (const u64 time : {1000U, 2000U}) {
    const Sample sample{.ip = 0x401000, .pid = 42, .tid = 42, .time = time};
    Buffer record;
    must(encode_record({RecordType::sample, misc::kUser, sample}, {.event = &event}, record));
    must(writer.write(record));
  }
  must(writer.finalize());
  file.commit(StagedOutput::Earlier::replace);
}

int main(int argc, char** argv) {  // NOLINT(*-exception-escape)
  const Status status = attempt([&] { write_recording(argc > 1 ? argv[1] : "tiny.data"); });
  if (!status) std::println(stderr, "{}", to_string(status.error()));
  return status ? 0 : 1;
}
