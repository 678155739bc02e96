// Counts the samples of each process in a recording.
#include <perfref/file/reader.h>
#include <perfref/format/record_decoder.h>

#include <print>

int main(int argc, char** argv) {  // NOLINT(*-exception-escape)
  const auto report = [](const perfref::Finding& finding) {
    std::println(stderr, "{}", to_string(finding));
    return 1;
  };
  auto reader = perfref::Reader::open(argc > 1 ? argv[1] : "perf.data");
  if (!reader) return report(reader.error());

  std::map<int, int> samples;
  perfref::RecordDecoder decoder(reader->metadata());
  while (const perfref::RawRecord* raw = reader->next()) {
    const perfref::Record* record = decoder.decode(*raw);  // Null if its fields do not fit.
    if (record == nullptr) continue;
    if (const auto* sample = std::get_if<perfref::Sample>(&record->body)) ++samples[sample->pid];
  }
  for (const auto& [pid, count] : samples) std::println("{} samples in process {}", count, pid);
  return reader->status() ? 0 : report(reader->status().error());
}
