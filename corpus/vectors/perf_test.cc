// The installed perf on what its adapter does not compare. A source states a value under a key, so
// this shows that perf finds it under the same name.
#include <gtest/gtest.h>

#include "corpus/harness/files.h"
#include "corpus/harness/process.h"
#include "corpus/vectors/topic.h"

namespace perfref::vectors {
namespace {

struct Witness {
  const char* id;
  const char* command;
  std::vector<std::string> prints;
};

std::vector<Witness> witnesses() {
  const std::vector<std::string> features{"sibling dies    : 0-1",
                                          "CPU 1: Core ID 1, Die ID 0, Socket ID 0",
                                          "node0 meminfo  : total = 16000000 kB, free = 9000000 kB",
                                          "software = 1, cpu = 4",
                                          "L1 Data                 64K [0]",
                                          "time of last sample : 5.000003",
                                          "[1152M]: 0-7,64",
                                          "clockid frequency: 1000 MHz",
                                          "Zstd, level = 3, ratio = 4",
                                          "cpu pmu capabilities: branches=32, max_precise=3",
                                          "1700000000.000000 (TOD) = 5.000000000 (monotonic)",
                                          "cpu_atom cpu list : 1",
                                          "cpu_core pmu capabilities: branches=32",
                                          "cmdline : perf record demo",
                                          "id = { 11, 12 }"};
  const std::vector<std::string> late_fields{"weight: 257,0x2,", "data page size: 2M",
                                             "code page size: 4K"};
  return {
      {"features/all/file", "report --header-only -I", features},
      {"features/all/file-big", "report --header-only -I", features},
      {"features/build-ids/short.file", "buildid-list", {"0102030405060708 ", "/usr/bin/demo"}},
      {"read-format/leader/file", "evlist -g", {"{cpu-clock", ",page-faults"}},
      {"samples/all/file", "report -D", late_fields},
      {"samples/all/file-big", "report -D", late_fields},
      {"samples/shape/branch-flags.file", "script -F ip,brstack", {"/M/X/-/258/CALL"}},
      {"samples/shape/branch-flags.file-big", "script -F ip,brstack", {"/M/X/-/258/CALL"}},
      {"payloads/tracepoint/usual.pipe", "script -F trace:event,trace", {"demo:tick: count=7"}},
      {"payloads/tracepoint/usual.file-big", "script -F trace:event,trace", {"demo:tick: count=7"}},
      {"attrs/by-id/identifier.file", "script -F event,period", {"250002 page-faults"}},
  };
}

TEST(Perf, PrintsTheValuesThatTheSourcesState) {
  if (!attempt([] { harness::run({.args = {"perf", "--version"}}); })) {
    GTEST_SKIP() << "perf is not installed";
  }
  const harness::TempDir scratch;
  for (const auto& [id, command, prints] : witnesses()) {
    ASSERT_NE(find(id), nullptr) << id;
    must(write(*find(id), scratch / "vector"));
    harness::Args args = split(std::string("perf ") + command + " -i", ' ');
    args.push_back(scratch / "vector");
    const std::string out =
        harness::run({.args = args,
                      .variables = {"PERF_CONFIG=/dev/null", "PERF_BUILDID_DIR=/dev/null",
                                    "DEBUGINFOD_URLS=", "LC_ALL=C"}})
            .out;
    for (const std::string& text : prints) {
      EXPECT_NE(out.find(text), std::string::npos) << id << " lacks " << text << " in\n" << out;
    }
  }
}

}  // namespace
}  // namespace perfref::vectors
