// Tracepoints, groups, clocks and switches, on the real kernel.
#include <csignal>

#include "perfref/base/scanning.h"
#include "recording.h"

namespace perfref::test {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kGetppid = "syscalls:sys_enter_getppid";

size_t occurrences(std::string_view text, std::string_view part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1))
    ++count;
  return count;
}

class RecordTracepoints : public testing::TestWithParam<Form> {
 protected:
  void SetUp() override { SKIP_UNLESS_RECORDABLE(Needs::tracepoints); }

  Recording recording{GetParam()};
};

INSTANTIATE_TEST_SUITE_P(, RecordTracepoints,
                         testing::Values(Form{"plain"}, Form{"compressed_pipe", {"-z"}, true},
                                         Form{"directory", {"--threads"}}),
                         testing::PrintToStringParamName());

TEST_P(RecordTracepoints, LetPerfShowTheirFields) {
  recording.make({"-e", "syscalls:sys_e*_getppid", "-e", "page-faults"},
                 {kWorkload, "calls", "70"});
  EXPECT_THAT(recording.contents().samples_by_event, ElementsAre(70, 70, testing::Gt(0)));
  for (const std::string& perf : perfs()) {
    EXPECT_EQ(occurrences(recording.read_with(perf, {"script"}).out, "sys_exit_getppid: 0x"), 70U)
        << perf;
  }
}

TEST_P(RecordTracepoints, NeedNoRepairAfterKill9) {
  Process recorder =
      recording.start({"-e", "syscalls:sys_enter_write"}, {kWorkload, "linger", "1"});
  ASSERT_TRUE(eventually([&] { return recording.contents().samples.size() == 1; }));
  kill(recorder.pid(), SIGKILL);
  recorder.wait();
  recording.expect_every_perf_prints({"script"}, ContainsRegex("fd(=|: 0x0*)2"));
}

class RecordEvents : public testing::Test {
 protected:
  void SetUp() override { SKIP_UNLESS_RECORDABLE(); }

  [[nodiscard]] std::string dump(const char* type) const {
    return run({kPerfref, "dump", "--type", type, recording.path()}).out;
  }

  Recording recording;
};

TEST_F(RecordEvents, ObeyATracepointsPeriodAndFilter) {
  SKIP_UNLESS_RECORDABLE(Needs::tracepoints);
  recording.make({"-e", kGetppid, "-c", "10"}, {kWorkload, "calls", "1000"});
  EXPECT_NEAR(recording.contents().samples.size(), 100, 10);  // Each CPU counts for itself.
  const char* writes = "echo; echo ab; echo; echo cd; echo";
  recording.make({"-e", "syscalls:sys_enter_write"}, {"/bin/sh", "-c", writes});
  EXPECT_EQ(recording.contents().samples.size(), 5U);
  recording.make({"-e", "syscalls:sys_enter_write", "--filter", "count == 3"},
                 {"/bin/sh", "-c", writes});
  EXPECT_EQ(recording.contents().samples.size(), 2U);
  EXPECT_THAT(recording.start({"-e", kGetppid, "--filter", "nothing == 1"}, {"true"}).wait().err,
              HasSubstr("refuses the filter"));
}

TEST_F(RecordEvents, SampleEachMemberOfAGroup) {
  recording.make({"-e", "both{page-faults,minor-faults}:u", "-c", "1", "-d"},
                 {kWorkload, "touch", "40"});
  EXPECT_EQ(recording.contents().arena_offsets.size(), 80U);
  recording.expect_every_perf_agrees();
  recording.expect_every_perf_prints({"report", "--header-only"},
                                     HasSubstr("group: both{page-faults,minor-faults}"));
}

TEST_F(RecordEvents, GiveALeadersSamplesTheCountsOfItsGroup) {
  recording.make({"-e", "{page-faults/name=leader,period=100/,minor-faults/name=member/}:uS"},
                 {kWorkload, "pinned", "1200"});
  EXPECT_THAT(recording.contents().samples_by_event, ElementsAre(testing::Ge(11), 0));
  for (const std::string& perf : perfs()) {
    const std::string script = recording.read_with(perf, {"script", "-F", "period,event"}).out;
    EXPECT_GE(occurrences(script, "100 leader"), 11U) << perf << script;
    EXPECT_GE(occurrences(script, "100 member"), 10U) << perf << script;
  }
}

TEST_F(RecordEvents, TakeTheirTimesFromTheChosenClock) {
  const auto now = [] { return std::chrono::system_clock::now().time_since_epoch(); };
  const auto before = now();
  recording.make(every_fault() + Args{"-k", "CLOCK_REALTIME"}, {"true"});
  const std::chrono::nanoseconds first(recording.contents().first_time);
  EXPECT_TRUE(before < first && first < now());
  recording.expect_every_perf_prints({"report", "--header-only"},
                                     ContainsRegex("clockid: realtime.*reference time: 2"));
}

TEST_F(RecordEvents, IncludeSwitchesCpusAndWeights) {
  recording.make(every_fault() + Args{"--switch-events", "--sample-cpu", "-W"}, {"sleep", "0.01"});
  EXPECT_THAT(dump("SAMPLE"), ContainsRegex("\"cpu\":[0-9].*\"weight\":"));
  recording.expect_every_perf_agrees();
  recording.expect_every_perf_prints({"script", "--show-switch-events"},
                                     HasSubstr("PERF_RECORD_SWITCH OUT"));
}

// The children's forks, mappings and exits are lost too, and must not pass for samples.
TEST_F(RecordEvents, AreEachWrittenOrDeclaredLost) {
  SKIP_UNLESS_RECORDABLE(Needs::breakpoints);
  const std::string script =
      "kill -STOP $PPID; for i in 1 2 3; do \"$0\" store 1000; done; kill -CONT $PPID";
  const Outcome outcome =
      recording.make({"-e", std::format("mem:{:#x}/1:w:u", workload::kArena), "-m", "1"},
                     {"/bin/sh", "-c", script, kWorkload});
  if (outcome.err.contains("Linux 6.0")) GTEST_SKIP() << outcome.err;
  const Contents contents = recording.contents();
  EXPECT_EQ(contents.samples.size() + contents.lost_samples, 3000U);
  EXPECT_THAT(outcome.err, HasSubstr(std::format(" samples, {} lost", contents.lost_samples)));
  EXPECT_THAT(outcome.err, HasSubstr(std::format("lost {} records of tasks",
                                                 contents.lost - contents.lost_samples)));
  recording.expect_every_perf_prints(
      {"report", "--stdio"},
      HasSubstr(std::format("Total Lost Samples: {}\n", contents.lost_samples)));
}

}  // namespace
}  // namespace perfref::test
