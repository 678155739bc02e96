// What the recorder writes, for workloads whose events are known.
#include <sys/stat.h>

#include <format>

#include "perfref/record/affinity.h"
#include "recording.h"
#include "workload.h"

namespace perfref::test {
namespace {

using testing::Contains;
using testing::ContainsRegex;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSubsetOf;

std::vector<Form> all_forms() {
  std::vector<Form> forms = basic_forms();
  forms.push_back({"aio", {"--aio"}});
  forms.push_back({"everything", {"--aio=4", "--compression-level=19", "--mmap-flush", "1G"}});
  forms.push_back({"aio_pipe", {"--aio", "-z"}, true});
  return forms;
}

Args every_store() { return {"-e", std::format("mem:{:#x}/1:w:u", workload::kArena), "-d"}; }

class Record : public testing::TestWithParam<Form> {
 protected:
  void SetUp() override { SKIP_UNLESS_RECORDABLE(); }

  Recording recording{GetParam()};
};

INSTANTIATE_TEST_SUITE_P(, Record, testing::ValuesIn(all_forms()),
                         testing::PrintToStringParamName());

TEST_P(Record, HoldsEachPageThatAThreadOrChildTouched) {
  recording.make(every_fault() + Args{"-g"}, {kWorkload, "family", "900"});
  EXPECT_EQ(recording.contents().arena_offsets, page_offsets(900));
  recording.expect_every_perf_agrees();
}

TEST_P(Record, CountsABreakpointExactlyBesideAnotherEvent) {
  SKIP_UNLESS_RECORDABLE(Needs::breakpoints);
  recording.make(every_store() + Args{"-e", "cpu-clock:u"}, {kWorkload, "store", "1234"});
  EXPECT_THAT(recording.contents().samples_by_event, ElementsAre(1234, testing::_));
  recording.expect_every_perf_agrees();
}

// With these, `perf record -z` writes a file that perf cannot read.
TEST_P(Record, HoldsStacksThatHardlyCompress) {
  recording.make(every_fault() + Args{"--call-graph", "dwarf", "-m", "2M"},
                 {kWorkload, "noise", "100"});
  const Contents contents = recording.contents();
  EXPECT_THAT(contents.arena_offsets, IsSubsetOf(page_offsets(100)));
  EXPECT_GE(contents.arena_offsets.size() + contents.lost, 100U);
  recording.expect_every_perf_agrees();
}

// The ring wraps a hundred times, and overflows unless the recorder may outrank the workload.
TEST_P(Record, AccountsForEverySampleOfATinyRing) {
  const Outcome outcome =
      recording.make(every_fault() + Args{"-m", "1"}, {kWorkload, "touch", "9000"});
  const Contents contents = recording.contents();
  EXPECT_TRUE(std::ranges::includes(page_offsets(9000), contents.arena_offsets));
  EXPECT_GE(contents.arena_offsets.size() + contents.lost, 9000U);
  EXPECT_THAT(outcome.err, HasSubstr(std::format("perfref: {} samples, {} lost, ",
                                                 contents.samples.size(), contents.lost_samples)));
  recording.expect_every_perf_agrees();
}

TEST_P(Record, LetsPerfNameUserSymbols) {
  SKIP_WITHOUT_PERF();
  recording.make(every_fault() + Args{"-g"}, {kWorkload, "faults", "1000"});
  for (const std::string& perf : perfs()) {
    const Outcome report = recording.read_with(perf, {"report", "--stdio", "-g", "none"});
    EXPECT_THAT(report.out,
                ContainsRegex("perfref-workloa +perfref-workload +... workload_descend"))
        << perf << report.err;
  }
}

class RecordFile : public testing::Test {
 protected:
  void SetUp() override { SKIP_UNLESS_RECORDABLE(); }

  Recording recording;
};

TEST_F(RecordFile, CountsWhatWasLostWhileTheRecorderStoodStill) {
  const std::string script = "kill -STOP $PPID; \"$0\" touch 9000; kill -CONT $PPID";
  recording.make(every_fault() + Args{"-m", "4"}, {"/bin/sh", "-c", script, kWorkload});
  const Contents contents = recording.contents();
  if ((contents.events.at(0).attr.read_format & read_bit("LOST")) == 0) {
    GTEST_SKIP() << "this kernel does not tell what was lost at the end";
  }
  EXPECT_GT(contents.lost, 0U);
  EXPECT_GE(contents.arena_offsets.size() + contents.lost, 9000U);
  recording.expect_every_perf_agrees();
}

TEST_F(RecordFile, LetsPerfNameKernelSymbols) {
  SKIP_UNLESS_RECORDABLE(Needs::kernel_samples);
  SKIP_WITHOUT_PERF();
  const Outcome outcome = recording.make({"-e", "cs:k", "-c", "1"}, {"sleep", "0.01"});
  if (outcome.err.contains("kptr_restrict")) GTEST_SKIP() << outcome.err;
  recording.expect_every_perf_prints({"report", "--stdio"}, ContainsRegex(R"(\[k\] [a-z_]*sched)"));
}

TEST_F(RecordFile, FillsInTheHeader) {
  SKIP_WITHOUT_PERF();
  recording.make({"-z", "-F", "999"}, {kWorkload, "spin", "50"});
  for (const std::string& perf : perfs()) {
    const std::string header = recording.read_with(perf, {"report", "--header-only", "-I"}).out;
    for (const char* line :
         {"hostname : .", "os release : [0-9]", "perf version : perfref", "arch : .",
          "nrcpus online : [1-9]", "total memory : [1-9]", "CPU 0: Core ID",
          "cmdline : [^\n]* -F 999", "event : name = (cpu-clock|cycles)", "sample_freq . = 999",
          "software = 1", "time of first sample : [1-9]", "Zstd, level = 1, ratio = [1-9]"}) {
      EXPECT_THAT(header, ContainsRegex(line)) << perf;
    }
  }
}

TEST_F(RecordFile, NamesTheCodeOfATaskThatWasRunningAlready) {
  SKIP_UNLESS_RECORDABLE(Needs::every_task);
  SKIP_WITHOUT_PERF();
  const Process earlier({kWorkload, "spin", "60000"});
  // Its start can take long on a busy machine, and the loader has no symbols.
  clockid_t clock = 0;
  ASSERT_EQ(clock_getcpuclockid(earlier.pid(), &clock), 0);
  ASSERT_TRUE(eventually([&] {
    timespec used{};
    return clock_gettime(clock, &used) == 0 && (used.tv_sec > 0 || used.tv_nsec > 100'000'000);
  }));
  recording.make({"-a", "-z", "-d", "-e", "cpu-clock"}, {kWorkload, "spin", "200"});
  recording.expect_every_perf_prints(
      {"script", "-F", "comm,ip,sym", "--pid", std::to_string(earlier.pid())},
      ContainsRegex("perfref-workloa +[0-9a-f]+ workload_spin"));
}

TEST_F(RecordFile, SamplesOnlyTheChosenCpuButTracksAll) {
  SKIP_UNLESS_RECORDABLE(Needs::every_task);
  const int cpu = thread_affinity().allowed().back();
  const auto pin = [&] { thread_affinity().allow({cpu}); };
  const Args flags = every_fault() + Args{"-C", std::to_string(cpu)};
  ASSERT_EQ(recording.start(flags, {kWorkload, "touch", "1"}, pin).wait().status, 0);
  const Contents contents = recording.contents();
  EXPECT_THAT(contents.arena_offsets, Contains(0));
  EXPECT_THAT(contents.cpus, Each(cpu));
  recording.expect_valid();
  ASSERT_EQ(contents.events.size(), 2U);
  EXPECT_EQ(contents.events[0].ids.size(), 1U);
  EXPECT_EQ(contents.events[1].ids.size(), online_cpus().size());
}

TEST_F(RecordFile, IsPrivateAndKeepsTheEarlierOne) {
  write_file(recording.path(), "earlier");
  EXPECT_EQ(recording.make({"-q"}, {"true"}).err, "");
  EXPECT_EQ(read_file(recording.path() + ".old"), "earlier");
  EXPECT_EQ(std::filesystem::status(recording.path()).permissions(), std::filesystem::perms(0600));
}

TEST_F(RecordFile, EndsWithTheSizeThatItWrote) {
  const Outcome outcome = recording.make(every_fault() + Args{"-z"}, {kWorkload, "touch", "2000"});
  const u64 size = std::filesystem::file_size(recording.path());
  EXPECT_THAT(outcome.err, HasSubstr(std::format(" bytes in, {} bytes written", size)));
  EXPECT_THAT(outcome.err, ContainsRegex("ratio ([2-9]|[1-9][0-9])\\.[0-9][0-9]\n"));
}

TEST_F(RecordFile, StreamsToANamedPipeOrADevice) {
  const std::string fifo = recording.directory() / "fifo";
  ASSERT_EQ(mkfifo(fifo.c_str(), 0600), 0);
  Process reader({"cp", fifo, recording.path()});
  const Args record = Args{kPerfref, "record"} + every_fault();
  ASSERT_EQ(run(record + Args{"-o", fifo, kWorkload, "touch", "10"}).status, 0);
  reader.wait();
  EXPECT_EQ(recording.contents().arena_offsets, page_offsets(10));
  EXPECT_EQ(run(record + Args{"-o", "/dev/null", "true"}).status, 0);
}

}  // namespace
}  // namespace perfref::test
