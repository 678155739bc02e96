#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <print>

#include "bench.h"
#include "perfref/file/time_order.h"
#include "perfref/format/record_decoder.h"

namespace perfref::bench {
namespace {

constexpr const char* kUsage = R"(Usage: perfref-bench COMMAND
  write SHAPE MEGABYTES FILE  makes up a recording
  read FILE                   decodes every record, as a user of the library would
  map FILE                    the same, through a mapping
  sort FILE                   the same as read, in time order
  close                       times the closing of events
  cost PROGRAM [ARG...]       prints its CPU seconds, without its children's, and its peak KiB)";

void decode_all(const Reader& reader, auto& records) {
  RecordDecoder decoder(reader.metadata());
  u64 samples = 0;
  while (const RawRecord* raw = records.next()) {
    const Record* record = decoder.decode(*raw);
    if (record != nullptr && std::holds_alternative<Sample>(record->body)) ++samples;
  }
  must(records.status());
  std::println("{}", samples);
}

// Until it is reaped, a process still has its own clock.
void print_cost(char** command) {
  pid_t pid = 0;
  if (const int error = posix_spawnp(&pid, command[0], nullptr, nullptr, command, environ)) {
    fail_system("run the program", error);
  }
  siginfo_t end{};
  clockid_t clock = 0;
  timespec time{};
  rusage usage{};
  if (waitid(P_PID, static_cast<id_t>(pid), &end, WEXITED | WNOWAIT) != 0 ||
      clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &time) != 0 ||
      wait4(pid, nullptr, 0, &usage) != pid || end.si_status != 0) {
    fail(kSystemError, "the program failed");
  }
  std::println("{}.{:09} {}", time.tv_sec, time.tv_nsec, usage.ru_maxrss);
}

void run(std::span<char*> args) {
  const std::string_view command = args.empty() ? "" : args[0];
  if (command == "close") return compare_closing();
  if (command == "cost" && args.size() > 1) return print_cost(&args[1]);
  if (command == "write" && args.size() == 4) {
    return write_shape(args[1], std::strtoull(args[2], nullptr, 10) * 1'000'000, args[3]);
  }
  if ((command != "read" && command != "map" && command != "sort") || args.size() != 2)
    fail(kUsageError, kUsage);
  const Access access = command == "map" ? Access::mapped : Access::copied;
  Reader reader = must(Reader::open(open_input(args[1], access)));
  if (command != "sort") return decode_all(reader, reader);
  TimeOrder sorted(reader);
  decode_all(reader, sorted);
}

}  // namespace
}  // namespace perfref::bench

int main(int argc, char** argv) {  // NOLINT(*-exception-escape)
  const auto status = perfref::attempt([&] { perfref::bench::run({argv + 1, argv + argc}); });
  if (!status) std::println(stderr, "{}", to_string(status.error()));
  return status ? 0 : 2;
}
