// Reading what each perf records.
#include "perfref/base/scanning.h"
#include "recording.h"

namespace perfref::test {
namespace {

// `perf script -D` has a line like "... FP chain: nr:2", then lines like ".....  0: ffffff80".
std::vector<std::vector<u64>> callchains_in(std::string_view dump) {
  std::vector<std::vector<u64>> chains;
  while (!dump.empty()) {
    std::string_view line = take_until(dump, '\n');
    if (line.starts_with("... FP chain")) chains.emplace_back();
    if (!line.starts_with("..... ") || chains.empty()) continue;
    take_until(line, ':');
    line = trimmed(line);
    if (const auto entry = parse_number(take_until(line, ' '), 16)) chains.back().push_back(*entry);
  }
  std::ranges::sort(chains);
  return chains;
}

class RecordByPerf : public testing::TestWithParam<Form> {};

INSTANTIATE_TEST_SUITE_P(, RecordByPerf, testing::ValuesIn(basic_forms()),
                         testing::PrintToStringParamName());

TEST_P(RecordByPerf, HasTheFieldsThatPerfFindsInIt) {
  SKIP_UNLESS_RECORDABLE();
  SKIP_WITHOUT_PERF();
  for (const std::string& perf : perfs()) {
    SCOPED_TRACE(perf);
    Recording recording(GetParam());
    recording.recorder = perf;
    recording.make(every_fault() + Args{"-g", "--user-callchains", "-N", "--no-bpf-event"},
                   {kWorkload, "family", "300"});
    const Contents contents = recording.contents();
    EXPECT_EQ(contents.arena_offsets, page_offsets(300));
    EXPECT_EQ(contents.callchains, callchains_in(recording.read_with(perf, {"script", "-D"}).out));
    recording.expect_same_samples_from({perf});
  }
}

}  // namespace
}  // namespace perfref::test
