// Recording tasks that were running already.
#include "perfref/record/attach.h"

#include <csignal>

#include "recording.h"

namespace perfref::test {
namespace {

class Attach : public testing::Test {
 protected:
  void SetUp() override { SKIP_UNLESS_RECORDABLE(); }

  // The workload is told to go once it is being recorded, and its end ends the recording.
  void record(Process& workload, const Args& flags) {
    std::filesystem::remove(recording.path());
    Process recorder = recording.start(every_fault() + flags, {});
    ASSERT_TRUE(eventually([&] { return exists(Path(recording.path())); })) << recorder.err();
    kill(workload.pid(), SIGUSR1);
    const Outcome outcome = recorder.wait();
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    recording.expect_valid();
  }

  Recording recording;
};

TEST_F(Attach, ToAProcessTakesItsThreadsAndMappings) {
  Process workload({kWorkload, "pair", "200"});
  ASSERT_TRUE(becomes_ready(workload));
  record(workload, {"-p", std::format("{0}\n{0}", workload.pid())});
  EXPECT_EQ(recording.contents().arena_offsets, page_offsets(200));
  recording.expect_every_perf_agrees();
  recording.expect_every_perf_prints(
      {"script", "-F", "comm,ip,sym"},
      testing::ContainsRegex("perfref-workloa +[0-9a-f]+ workload_touch"));
}

TEST_F(Attach, ToAThreadTakesNoOther) {
  Process workload({kWorkload, "pair", "200"});
  ASSERT_TRUE(becomes_ready(workload));
  record(workload, {"-t", std::to_string(workload.pid())});
  EXPECT_EQ(recording.contents().arena_offsets, page_offsets(100));
}

// A thread that is missed takes all its successors with it, and one that is attached twice doubles
// them.
TEST_F(Attach, CountsEachEventOnceWhileThreadsComeAndGo) {
  for (int turn = 0; turn < 5; ++turn) {
    Process workload({kWorkload, "relay", "300"});
    ASSERT_TRUE(becomes_ready(workload));
    record(workload, {"-p", std::to_string(workload.pid()), "-m", "4M"});
    ASSERT_EQ(recording.contents().arena_offsets, page_offsets(300)) << "turn " << turn;
  }
}

TEST_F(Attach, DescribesTheChildrenThatAreBornMeanwhile) {
  const Process workload({kWorkload, "brood", "100"});
  ASSERT_TRUE(becomes_ready(workload));
  recording.make(every_fault() + Args{"-p", std::to_string(workload.pid())}, {"sleep", "0.3"});
  EXPECT_THAT(run({kPerfref, "check", recording.path()}).out,
              testing::Not(testing::HasSubstr("map.missing")));
  // perf calls a task that it does not know ":PID".
  recording.expect_every_perf_prints(
      {"script", "-F", "comm"},
      testing::AllOf(testing::HasSubstr("perfref-workloa"), testing::Not(testing::HasSubstr(":"))));
}

TEST_F(Attach, LastsAsLongAsTheCommandAndLeavesTheTaskRunning) {
  const Process workload({kWorkload, "spin", "60000"});
  recording.make({"-e", "cpu-clock:u", "-p", std::to_string(workload.pid())}, {"sleep", "0.2"});
  EXPECT_THAT(
      recording.contents().samples,
      testing::AllOf(testing::Not(testing::IsEmpty()),
                     testing::Each(testing::StartsWith(std::format("{}/", workload.pid())))));
  EXPECT_NE(field_of(std::format("/proc/{}/status", workload.pid()), "State").at(0), 'Z');
}

TEST(TwinFilter, KeepsOneRecordOfEachOccurrenceAndThread) {
  const Event event =
      make_event({.sample_type = sample_bit("IDENTIFIER") | sample_bit("TID")}, {1, 2});
  const auto samples = [&](const std::vector<std::pair<u64, i32>>& ids_and_threads) {
    Buffer bytes;
    for (const auto& [id, tid] : ids_and_threads) {
      must(encode_record({RecordType::sample, 0, Sample{.identifier = id, .tid = tid}},
                         {.event = &event}, bytes));
    }
    return bytes;
  };
  TwinFilter filter({event}, {{1, {.pass = 0}}, {2, {.pass = 3}}});
  Buffer records = samples({{2, 7}, {2, 7}, {1, 8}, {1, 7}, {1, 7}, {2, 7}, {1, 8}});
  filter.remove_twins(records);
  EXPECT_EQ(records, samples({{2, 7}, {2, 7}, {1, 8}, {1, 7}, {1, 8}}));
}

}  // namespace
}  // namespace perfref::test
