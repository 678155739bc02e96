// What needs a real PMU. Each test first asks the kernel itself whether there is one that will do.
#include <sys/syscall.h>

#include "perfref/file/reader.h"
#include "perfref/format/record_decoder.h"
#include "recording.h"

namespace perfref::test {
namespace {

constexpr u64 kTurns = 500'000'000;  // Of two instructions each.
constexpr u64 kPeriod = 2'000'003;

std::optional<std::string> why_no_pmu(const std::function<void(perf_event_attr&)>& adjust) {
  perf_event_attr attr{.type = PERF_TYPE_HARDWARE, .size = sizeof attr, .sample_period = kPeriod};
  attr.exclude_kernel = attr.exclude_hv = true;
  adjust(attr);
  if (Descriptor(static_cast<int>(syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0)))) return {};
  return "this machine has no PMU for it: " + std::generic_category().message(errno);
}

#define NEEDS_PMU(...)                                                                    \
  if (const auto reason = why_no_pmu([]([[maybe_unused]] auto& attr) { __VA_ARGS__; })) { \
    if (!list_in("PERFREF_REQUIRE_HARDWARE").empty()) FAIL() << *reason;                  \
    GTEST_SKIP() << *reason;                                                              \
  }

class Hardware : public testing::Test {
 protected:
  // On one CPU, so that one counter sees it all.
  Outcome record_loop(const Args& flags) {
    return recording.make(flags + Args{"-c", std::to_string(kPeriod)},
                          {"taskset", "-c", std::to_string(sched_getcpu()), kWorkload, "loop",
                           std::to_string(kTurns)});
  }

  void for_each_sample(const std::function<void(const Sample&, u16 misc)>& look) const {
    Reader reader = must(Reader::open(recording.path()));
    RecordDecoder decoder(reader.metadata());
    while (const RawRecord* raw = reader.next()) {
      if (raw->type == RecordType::sample)
        look(std::get<Sample>(decoder.decode(*raw)->body), raw->misc);
    }
  }

  void expect_perf_finds_the_loop(const Args& flags = {}) const {
    for (const std::string& perf : perfs()) {
      EXPECT_THAT(recording.read_with(perf, Args{"report", "--stdio"} + flags).out,
                  testing::ContainsRegex("(9[0-9]|100)\\.[0-9]+%[^\n]*workload_loop"))
          << perf;
    }
  }

  [[nodiscard]] size_t samples() const { return recording.contents().samples.size(); }

  Recording recording;
};

TEST_F(Hardware, CyclesFallInTheLoop) {
  NEEDS_PMU();
  record_loop({"-e", "cycles:u"});
  EXPECT_GT(samples(), kTurns / kPeriod / 4);  // No CPU takes four branches in a cycle.
  expect_perf_finds_the_loop();
}

TEST_F(Hardware, InstructionsMatchTheLengthOfTheLoop) {
  NEEDS_PMU(attr.config = PERF_COUNT_HW_INSTRUCTIONS);
  record_loop({"-e", "instructions:u"});
  EXPECT_NEAR(samples() * kPeriod, 2 * kTurns, 0.03 * 2 * kTurns);
}

TEST_F(Hardware, AGroupCountsOneBranchInTwoInstructions) {
  NEEDS_PMU(attr.config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS);
  record_loop({"-e", "{instructions,branches}:uS"});
  std::vector<CounterValue> most(2);
  for_each_sample([&](const Sample& sample, u16) {
    if (sample.read.members.at(0).value > most[0].value) most = sample.read.members;
  });
  EXPECT_NEAR(most.at(0).value, 2 * kTurns, 0.03 * 2 * kTurns);
  EXPECT_NEAR(most.at(1).value, kTurns, 0.03 * kTurns);
  expect_perf_finds_the_loop();
}

TEST_F(Hardware, PreciseSamplesAreMarkedExact) {
  NEEDS_PMU(attr.precise_ip = 2);
  EXPECT_THAT(record_loop({"-e", "cycles:upp"}).err, testing::Not(testing::HasSubstr("precise")));
  size_t exact = 0;
  for_each_sample(
      [&](const Sample&, u16 misc) { exact += (misc & PERF_RECORD_MISC_EXACT_IP) != 0; });
  EXPECT_GT(exact, samples() * 9 / 10);
  expect_perf_finds_the_loop();
}

TEST_F(Hardware, ThePreciseLevelFallsBackToWhatThereIs) {
  NEEDS_PMU();
  const Outcome outcome = record_loop({"-e", "cycles:uppp"});
  const u64 level = as_kernel_sees(recording.contents().events.at(0).attr).precise_ip;
  EXPECT_TRUE(level == 3 || outcome.err.contains("precise level")) << outcome.err;
  expect_perf_finds_the_loop();
}

TEST_F(Hardware, BranchStacksHoldTheLoopsJumpBack) {
  NEEDS_PMU(attr.sample_type = PERF_SAMPLE_BRANCH_STACK;
            attr.branch_sample_type = PERF_SAMPLE_BRANCH_ANY);
  record_loop({"-e", "cycles:u", "-b"});
  size_t all = 0;
  size_t short_jumps_back = 0;
  for_each_sample([&](const Sample& sample, u16) {
    all += sample.branch_stack.entries.size();
    for (const Branch& branch : sample.branch_stack.entries)
      short_jumps_back += branch.from - branch.to <= 8;
  });
  EXPECT_GT(short_jumps_back, all * 9 / 10);
  expect_perf_finds_the_loop({"--sort", "symbol_from"});
}

}  // namespace
}  // namespace perfref::test
