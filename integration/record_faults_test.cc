// What the recorder leaves behind when it is stopped, refused or confined.
#include <grp.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "perfref/base/scanning.h"
#include "perfref/record/affinity.h"
#include "recording.h"

namespace perfref::test {
namespace {

using testing::HasSubstr;

constexpr size_t kPages = 300;

void set_limit(decltype(RLIMIT_FSIZE) resource, rlim_t soft, rlim_t hard) {
  const rlimit limit{soft, hard};
  if (setrlimit(resource, &limit) != 0) _exit(126);
}

class StoppedRecord : public testing::TestWithParam<Form> {
 protected:
  void SetUp() override { SKIP_UNLESS_RECORDABLE(); }

  [[nodiscard]] Process start(const char* mode) const {
    const Args flags = every_fault() + Args{"--mmap-flush", "64K"};
    return recording.start(flags, {kWorkload, mode, std::to_string(kPages)});
  }

  [[nodiscard]] bool has_all_pages() const {
    return recording.contents().arena_offsets == page_offsets(kPages);
  }

  Recording recording{GetParam()};
};

INSTANTIATE_TEST_SUITE_P(, StoppedRecord, testing::ValuesIn(basic_forms()),
                         testing::PrintToStringParamName());

TEST_P(StoppedRecord, FinalizesOnASignalAndPassesItOn) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    std::signal(SIGHUP, SIG_DFL);  // The tests may run under nohup.
    Process recorder = start("linger");
    ASSERT_TRUE(becomes_ready(recorder));
    kill(recorder.pid(), signal);
    const Outcome outcome = recorder.wait();
    EXPECT_EQ(outcome.status, 128 + signal);
    EXPECT_THAT(outcome.err, HasSubstr("bytes written"));
    EXPECT_TRUE(has_all_pages());
    recording.expect_valid();
  }
  recording.expect_every_perf_agrees();
}

// The samples fill no ring, so only the clock can bring them to the file.
TEST_P(StoppedRecord, NeedsNoRepairAfterKill9) {
  Process recorder = start("linger");
  ASSERT_TRUE(becomes_ready(recorder));
  ASSERT_TRUE(eventually([&] { return has_all_pages(); }));
  kill(recorder.pid(), SIGKILL);
  EXPECT_EQ(recorder.wait().status, 128 + SIGKILL);
  EXPECT_TRUE(has_all_pages());
  recording.expect_every_perf_agrees();
}

TEST_P(StoppedRecord, IsReadableUpToAFileSizeLimit) {
  recording.make(every_fault(), {"true"});
  const Path main =
      GetParam().name.ends_with("directory") ? recording.path() + "/data" : recording.path();
  const rlim_t limit = file_size(main) + 100 * kKiB;
  const Outcome outcome = recording
                              .start(every_fault(), {kWorkload, "faults", "1000000000"},
                                     [&] { set_limit(RLIMIT_FSIZE, limit, limit); })
                              .wait();
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("File too large"));
  EXPECT_GT(recording.contents().samples.size(), 1000U);
  // Half a record cannot be taken back from a stream.
  if (!GetParam().pipe) recording.expect_every_perf_agrees();
}

class Recorder : public testing::Test {
 protected:
  void SetUp() override { SKIP_UNLESS_RECORDABLE(); }

  Recording recording;
};

TEST(KilledDirectory, LosesTheRecordThatWasTornInHalf) {
  SKIP_UNLESS_RECORDABLE();
  const Recording recording({"directory", {"--threads"}});
  Process recorder = recording.start(every_fault(), {kWorkload, "linger", "100"});
  ASSERT_TRUE(eventually([&] {
    return exists(Path(recording.path())) &&
           recording.contents().arena_offsets == page_offsets(100);
  }));
  kill(recorder.pid(), SIGSTOP);
  const Path part = recording.path() + "/data.0";
  const std::string torn("\x09\0\0\0\0\0\x40\0torn", 12);
  write_file(part, read_file(part) + torn);
  kill(-recorder.pid(), SIGKILL);
  ASSERT_TRUE(eventually([&] { return !read_file(part).ends_with(torn); }));
  EXPECT_EQ(recording.contents().arena_offsets, page_offsets(100));
  recording.expect_every_perf_agrees();
}

TEST_F(Recorder, DoesNotWaitForeverForACommandThatIgnoresTheSignal) {
  Process recorder = recording.start(every_fault(), {kWorkload, "stubborn", "5"});
  ASSERT_TRUE(becomes_ready(recorder));
  kill(recorder.pid(), SIGINT);
  EXPECT_EQ(recorder.wait().status, 128 + SIGKILL);
  EXPECT_EQ(recording.contents().arena_offsets, page_offsets(5));
}

TEST_F(Recorder, RunsUntilASignalWithoutACommand) {
  SKIP_UNLESS_RECORDABLE(Needs::every_task);
  Process recorder = recording.start({"-e", "cpu-clock"}, {});
  ASSERT_TRUE(eventually([&] { return !recording.contents().samples.empty(); }));
  kill(recorder.pid(), SIGINT);
  EXPECT_EQ(recorder.wait().status, 0);
  recording.expect_valid();
}

TEST_F(Recorder, StopsWhenTheWriterThreadFails) {
  const auto limit = [] { set_limit(RLIMIT_FSIZE, kMiB, kMiB); };
  const Args flags = every_fault() + Args{"--aio"};
  EXPECT_EQ(recording.start(flags, {kWorkload, "faults", "1000000000"}, limit).wait().status, 2);
  EXPECT_EQ(recording.contents().fault, "file.unfinished");
}

TEST_F(Recorder, PassesOnTheCommandsStatus) {
  const Args command = {"/bin/sh", "-c", "[ -z x ] || exit 7"};
  EXPECT_EQ(recording.start({}, command).wait().status, 7);
  EXPECT_EQ(recording.start({}, command, [] { std::signal(SIGCHLD, SIG_IGN); }).wait().status, 7);
  EXPECT_EQ(recording.start({}, {"/bin/sh", "-c", "kill -9 $$"}).wait().status, 128 + SIGKILL);
}

TEST_F(Recorder, KeepsTheCommandsOutputOutOfAPipe) {
  const Recording piped({.pipe = true});
  EXPECT_THAT(piped.make({}, {"echo", "hello"}).err, HasSubstr("hello\n"));
}

TEST_F(Recorder, LeavesTheCommandAsItWouldHaveRunAlone) {
  const Args command = {"/bin/sh", "-c",
                        "grep -E '^(Sig(Blk|Ign)|Cpus_allowed):' /proc/self/status; ulimit -n;"
                        "cut -d' ' -f18,19,41 /proc/self/stat; ls /proc/self/fd"};
  const auto few_descriptors = [] { set_limit(RLIMIT_NOFILE, 64, 1024); };
  const Outcome alone = run(command, {.prepare = few_descriptors});
  EXPECT_THAT(alone.out, HasSubstr("Cpus_allowed"));
  EXPECT_EQ(recording.start({}, command, few_descriptors).wait().out, alone.out);
}

TEST_F(Recorder, RaisesItsOwnDescriptorLimit) {
  Args flags;
  for (int event = 0; event < 40; ++event) flags = flags + Args{"-e", "page-faults:u"};
  const auto limit = [] { set_limit(RLIMIT_NOFILE, 32, 64 + 41 * online_cpus().size()); };
  const Outcome outcome = recording.start(flags, {"true"}, limit).wait();
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(recording.contents().events.size(), 40U);
}

TEST_F(Recorder, MakesDoAsAnOrdinaryUser) {
  if (first_line_of("/proc/sys/kernel/perf_event_paranoid") != "2" || geteuid() != 0) {
    GTEST_SKIP() << "needs root, to give up, and kernel.perf_event_paranoid 2";
  }
  const TempDir& home = recording.directory();
  permissions(home.path(), std::filesystem::perms::all);
  std::filesystem::copy_file(kPerfref, recording.recorder = home / "perfref");
  std::filesystem::copy_file(kWorkload, home / "workload");
  const auto become_nobody = [] {
    constexpr id_t kNobody = 65534;
    for (const auto resource : {RLIMIT_MEMLOCK, RLIMIT_RTPRIO, RLIMIT_NICE})
      set_limit(resource, 0, 0);
    if (setgroups(0, nullptr) != 0 || setgid(kNobody) != 0 || setuid(kNobody) != 0) _exit(126);
  };
  const Args flags = {"-e", "page-faults", "-c", "1", "-d", "-g", "-m", "64M"};
  const Outcome outcome =
      recording.start(flags, {home / "workload", "touch", "50"}, become_nobody).wait();
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("user space only"));
  EXPECT_THAT(outcome.err, HasSubstr("normal priority"));
  EXPECT_THAT(outcome.err, HasSubstr("no more memory can be locked"));
  EXPECT_EQ(recording.contents().arena_offsets, page_offsets(50));
  EXPECT_EQ(recording.contents().events.at(0).name, "page-faults:u");
  const Args dumps = {"-e", "page-faults", "-c", "1", "-d", "--call-graph", "dwarf,512"};
  recording.start(dumps, {home / "workload", "touch", "50"}, become_nobody).wait();
  EXPECT_EQ(recording.contents().arena_offsets, page_offsets(50));
  for (const Args& forbidden : {Args{"-a"}, Args{"-e", "cpu-clock:k"}, Args{"-p", "1"}}) {
    const Outcome refusal = recording.start(forbidden, {"true"}, become_nobody).wait();
    EXPECT_EQ(refusal.status, 2);
    EXPECT_THAT(refusal.err, HasSubstr("perf_event_paranoid is 2"));
  }
}

TEST_F(Recorder, RefusesWithAReasonAndDestroysNothing) {
  const std::vector<std::pair<Args, std::string>> refusals = {
      {{"no-such-command"}, "No such file"},
      {{"/"}, "Permission denied"},
      {{"-e", "no-such-event", "true"}, "page-faults"},
      {{"-e", "mem:0x1000/3:w:u", "true"}, "cannot open event"},
      {{"-F", "10", "-c", "10", "true"}, "either -F or -c"},
      {{"-F", "0", "true"}, "--freq"},
      {{"-e", "cpu-clock/period=0/", "true"}, "would take no samples"},
      {{"--all-user", "--all-kernel", "true"}, "neither user space nor the kernel"},
      {{"-e", "cpu-clock:k", "--all-user", "true"}, "neither user space nor the kernel"},
      {{"-m", "100G", "true"}, "\"100G\" is not a size"},
      {{"-C", "16000", "true"}, "not online"},
      {{"--compression-level", "23", "true"}, "from 1 to 22"},
      {{"--call-graph", "orc", "true"}, "Give fp, dwarf"},
      {{"--call-graph", "dwarf,70000", "true"}, "65528"},
      {{"--call-graph", "dwarf", "-m", "8K", "true"}, "Raise -m"},
      {{"--threads", "--aio", "true"}, "exclude each other"},
      {{"--threads", "-o", "-", "true"}, "Drop --threads"},
      {{"-o", "/dev/full", "true"}, "No space left"},
      {{"-o", "/no/such/directory/file", "true"}, "cannot create"},
      {{"-gu", "1"}, "-u is a flag of perf record"},
      {{"-p", "2147483647"}, "there is no task 2147483647"},
      {{"-a", "-p", "1"}, "-a samples every task"},
      {{"-k", "sundial", "true"}, "monotonic"},
      {{"-j", "sideways", "true"}, "any_call"},
      {{"-b", "-e", "cpu-clock:u", "true"}, "Branch stacks need a hardware event"},
      {{"-e", "cs", "--filter", "a == 1", "true"}, "is no tracepoint"},
      {{"--switch-output=1s", "true"}, "--switch-output is a flag of perf record"},
      {{"--nonsense", "true"}, "unknown flag --nonsense"},
      {{"-e"}, "-e needs a value"},
  };
  write_file(recording.path(), "earlier");
  for (const auto& [args, reason] : refusals) {
    const Outcome outcome = run(Args{kPerfref, "record", "-o", recording.path()} + args);
    EXPECT_EQ(outcome.status, 2) << reason;
    EXPECT_THAT(outcome.err, HasSubstr(reason));
    EXPECT_EQ(read_file(recording.path()), "earlier") << reason;
    EXPECT_EQ(entries_of(recording.directory().path()).size(), 1U) << reason;
  }
}

}  // namespace
}  // namespace perfref::test
