// Each thing that convert can be asked for, held against the witness's bytes.
#include "rewriting.h"
#include "rule_cases.h"
#include "witness_examples.h"

namespace perfref::test {
namespace {

using witness::finished_round;
using witness::kCpu;
using witness::kIdentifier;
using witness::kTid;
using witness::kTime;

Outcome converted(const Files& files, const ConvertOptions& options) {
  return Outcome(generator::converted(files, options));
}

Outcome converted(std::string_view bytes, const ConvertOptions& options = {}) {
  return converted(one_file(bytes), options);
}

std::string refusal(std::string_view bytes, const ConvertOptions& options) {
  const auto result = generator::converted(one_file(bytes), options);
  return result ? "none" : result.error().message;
}

ConvertOptions to(Layout layout) { return {.form = {.layout = layout}}; }
ConvertOptions keeping(Selection selection) { return {.selection = std::move(selection)}; }
std::string main_file(const Outcome& outcome) {
  return std::string(as_text(outcome.files().at("data")));
}

Recording usual(Order order = Order::little) {
  return Recording(order)
      .event({.ids = {1, 2}})
      .add(samples(9, 1, order))
      .feature(3, Wire(order).str("host"))
      .feature(7, Wire(order).u32(4).u32(2));
}

TEST(Convert, LeavesAFileAsItIs) {
  for (const std::string& file :
       {usual().file(), usual(Order::big).file(), usual().attrs_after_data().file()}) {
    const Outcome outcome = converted(file);
    EXPECT_EQ(main_file(outcome), file);
    EXPECT_TRUE(outcome.ledger().entries().empty());
    EXPECT_EQ(outcome.ledger().samples, 9);
  }
}

TEST(Convert, WritesWhatTheWitnessWouldInEachForm) {
  EXPECT_EQ(main_file(converted(usual().pipe(), to(Layout::file))), usual().file());
  EXPECT_EQ(main_file(converted(usual().file(), {.order = ByteOrder::big})),
            usual(Order::big).file());
  EXPECT_EQ(main_file(converted(usual(Order::big).file(), {.order = ByteOrder::little})),
            usual().file());
  EXPECT_EQ(main_file(converted(usual().file(), {.form = {.attrs_after_data = true}})),
            usual().attrs_after_data().file());
}

TEST(Convert, KeepsTheKindOfCompressionUnlessAsked) {
  const Wire records = samples(150'000);
  const Outcome packed = converted(
      one_event().add(records).add(Wire().record(82)).add(samples(1)).file(),
      {.form = {.compress = true, .level = 2, .compressed_type = RecordType::compressed2}});
  const Outcome again = converted(packed.files(), to(Layout::pipe));
  EXPECT_LT(main_file(again).size(), records.size() / 4);
  EXPECT_EQ(again.reader().metadata().feature<Compression>(FeatureId::compressed)->level, 2);
  const Outcome plain = converted(again.files(), {.form = {.compress = false}});
  EXPECT_EQ(plain.feature(27), "");
  EXPECT_TRUE(plain.has_records(Wire(records).add(Wire().record(82)).add(samples(1)).bytes()));
}

TEST(Convert, RefusesToLetLateGroupsChangeTheLayoutOfEarlierSamples) {
  const uint64_t fields = witness::kIdentifier | witness::kBranchStack;
  const auto groups = [](uint32_t members) {
    return Wire().u64(17).u32(1).str("group").u32(0).u32(members).record(80);
  };
  const Wire sample = Wire().u64(1).u64(0).record(9);
  const auto refuses = [&](const Wire& records, Layout layout) {
    const std::string pipe =
        Recording()
            .event({.sample_type = fields, .ids = {1}})
            .event({.sample_type = fields, .branch_sample_type = 1 << 19, .ids = {2}})
            .add(records)
            .pipe();
    return generator::converted(one_file(pipe), to(layout)).value().ledger.refuses();
  };
  EXPECT_FALSE(refuses(groups(2).add(sample).add(groups(2)), Layout::file));
  EXPECT_FALSE(refuses(Wire(sample).add(groups(2)), Layout::pipe));
  EXPECT_TRUE(refuses(Wire(sample).add(groups(2)), Layout::file));
  EXPECT_TRUE(refuses(groups(2).add(sample).add(groups(1)), Layout::file));
}

TEST(Convert, StopsAtAFaultAndPassesOverStrayText) {
  EXPECT_EQ(generator::converted(one_file(usual().file().substr(0, 300)), {}).error().rule.id,
            "file.truncated");
  EXPECT_TRUE(converted(usual().pipe() + "done\n").says("dropped text after the last record"));
}

TEST(Convert, MovesTheAttrsForAnEventThatComesLate) {
  const witness::Event late{.size = 132, .sample_type = kIdentifier, .ids = {2}};
  Wire records;
  for (int i = 0; i < 20'000; ++i) records.add(Wire().u64(1).record(9));
  const Wire last = Wire().u64(2).record(9);
  const std::string pipe = Recording()
                               .event({.sample_type = kIdentifier, .ids = {1}})
                               .add(records)
                               .add(late.attr().u64(2).record(64))
                               .add(last)
                               .pipe();
  const Outcome outcome = converted(pipe, to(Layout::file));
  EXPECT_TRUE(outcome.says("changed the attrs follow the data"));
  EXPECT_TRUE(outcome.has_records(records.add(last).bytes()));
  EXPECT_EQ(outcome.reader().metadata().events[1].ids, std::vector<u64>{2});
}

TEST(Convert, SaysWhatAPipeHasNoRoomFor) {
  const std::string file = usual().feature(200, Wire().zeros(70'000)).feature(4, Wire()).file();
  const std::string with_types =
      witness::patched(witness::patched(file, 56, 8, file.size()), 64, 8, 72) +
      Wire().u64(5).chars("cycles", 64).bytes();
  const Outcome outcome = converted(with_types, to(Layout::pipe));
  EXPECT_TRUE(outcome.says("dropped feature 200"));
  EXPECT_TRUE(outcome.says("dropped the obsolete table of event types"));
  const Buffer types =
      converted(with_types, {.order = ByteOrder::big}).reader().container().event_types;
  EXPECT_EQ(as_text(types), Wire(Order::big).u64(5).chars("cycles", 64).bytes());
}

TEST(Convert, TurnsAPipesRecordsIntoFeatures) {
  const Wire id =
      Wire().u32(-1).raw("01234567890123456789").zeros(4).chars("/bin/cat", 12).record(67, 2);
  const Wire tracing = witness::tracing_data_example(Order::little);
  const Wire padded = Wire(tracing).align8();
  const std::string pipe = usual()
                               .add(id)
                               .add(id)
                               .add(Wire().u64(32).record(80))
                               .add(Wire().u64(999).u64(1).record(80))
                               .add(Wire().u32(padded.size()).u32(0).record(66).add(padded))
                               .pipe();
  const Outcome outcome = converted(pipe, to(Layout::file));
  EXPECT_TRUE(outcome.has_records(samples(9).bytes()));
  EXPECT_EQ(outcome.feature(1), tracing.bytes());
  EXPECT_EQ(outcome.feature(2).size(), 100);
  EXPECT_TRUE(outcome.says("dropped 1 record of a feature whose id is impossible"));
}

TEST(Convert, IndexesTracesWhereTheyNowLie) {
  const Wire trace = Wire().u64(16).zeros(32).record(71).zeros(16);
  const Outcome outcome =
      converted(one_event().add(Wire().zeros(8).record(70)).add(samples(1)).add(trace).pipe(),
                to(Layout::directory));
  EXPECT_EQ(outcome.feature(18), Wire().u64(1).u64(248 + 16 + 32).u64(48).bytes());
  EXPECT_TRUE(outcome.files().at("data.0").empty());
}

TEST(Convert, SplitsAndJoinsDirectories) {
  const Wire init = Wire().record(82);
  const Wire rounds = samples(2).add(finished_round());
  const Outcome split = converted(one_event().add(init).add(rounds).file(), to(Layout::directory));
  EXPECT_EQ(as_text(split.files().at("data.0")), rounds.bytes());
  EXPECT_TRUE(
      converted(split.files(), to(Layout::file)).has_records(init.bytes() + rounds.bytes()));

  // The rounds of one file promise nothing about another.
  Files two = split.files();
  two["data.1"] = buffer(rounds.bytes());
  EXPECT_TRUE(converted(two, to(Layout::file))
                  .has_records(init.bytes() + samples(2).bytes() + samples(2).bytes()));
  EXPECT_EQ(converted(two, {}).files(), two);
  two["data"] = buffer(one_event().add(init).file());
  EXPECT_TRUE(converted(two, {}).ledger().refuses());
}

TEST(Convert, GivesPerfWhatItNeedsToOpenTheFile) {
  const Outcome outcome =
      converted(one_event().pipe(), {.form = {.layout = Layout::file}, .order = ByteOrder::big});
  EXPECT_TRUE(outcome.has_records(finished_round(Order::big).bytes()));
  EXPECT_TRUE(outcome.says("rebuilt an empty HOSTNAME"));
}

TEST(Swap, RefusesWhatItCannotTurnRound) {
  for (const Wire& record : {noise_records(1, 16), Wire().zeros(32).record(9), Wire().record(9)}) {
    const std::string file = usual().add(record).add(samples(1)).file();
    EXPECT_TRUE(converted(file, {.order = ByteOrder::big}).ledger().refuses() ==
                (record.size() != 40));
  }
  const std::string longer = usual().add(Wire().zeros(24).u64(1).record(9)).file();
  EXPECT_TRUE(converted(longer, {.order = ByteOrder::big}).ledger().refuses());
  EXPECT_EQ(converted(longer, {.order = ByteOrder::big, .force = true}).ledger().samples, 10);
}

TEST(Swap, SaysWhatStaysInTheOldOrder) {
  const Outcome outcome = converted(usual()
                                        .add(Wire().u64(1).record(68))
                                        .add(Wire().u64(1).record(32778))
                                        .feature(10, Wire().u64(1).u64(1))
                                        .feature(200, Wire().u64(1))
                                        .file(),
                                    {.order = ByteOrder::big});
  for (const char* part : {"remains bytes after a record's", "remains bytes after a feature's",
                           "dropped feature 200", "dropped 1 record of type SIMPLEPERF_DEBUG"}) {
    EXPECT_TRUE(outcome.says(part));
  }
}

// Two events, named "cycles:u" and "faults", whose records say who, when and where.
class Selecting : public testing::Test {
 protected:
  static Wire sample(u64 id, u32 pid, u64 time, u32 cpu = 0) {
    return Wire().u64(id).u32(pid).u32(pid).u64(time).u32(cpu).u32(0).record(9, 2);
  }

  static Wire record(u32 type, Wire body, u32 pid, u64 time, u32 cpu = 0, u16 misc = 2) {
    return body.u32(pid).u32(pid).u64(time).u32(cpu).u32(0).u64(1).record(type, misc);
  }

  static Wire comm(u32 pid, u64 time) {
    return record(3, Wire().u32(pid).u32(pid).cstr8("a"), pid, time);
  }
  static Wire mmap(u32 pid, u64 time, u16 misc = 2) {
    return record(1, Wire().u32(pid).u32(pid).u64(1).u64(1).u64(0).cstr8("/a"), pid, time, 0, misc);
  }
  static Wire fork(u32 pid, u32 parent, u64 time) {
    return record(7, Wire().u32(pid).u32(parent).u32(pid).u32(parent).u64(time), parent, time);
  }
  static Wire deferred(u32 pid, u64 time) { return record(22, Wire().zeros(16), pid, time); }

  static Recording base() {
    const witness::Event first{.sample_type = kIdentifier | kTid | kTime | kCpu, .ids = {1}};
    witness::Event second = first;
    second.ids = {2};
    Wire names = Wire().u32(2).u32(128);
    names.add(first.attr())
        .u32(1)
        .str("cycles:u")
        .u64(1)
        .add(second.attr())
        .u32(1)
        .str("faults")
        .u64(2);
    return Recording().event(first).event(second).feature(12, names).feature(21,
                                                                             Wire().u64(1).u64(99));
  }

  // Each record, and whether it should stay.
  static Outcome expect_cut(const Selection& selection,
                            const std::vector<std::pair<Wire, bool>>& records) {
    Recording recording = base();
    std::string expected;
    for (const auto& [bytes, stays] : records) {
      recording.add(bytes);
      if (stays) expected += bytes.bytes();
    }
    Outcome outcome = converted(recording.file(), keeping(selection));
    EXPECT_TRUE(outcome.has_records(expected));
    return outcome;
  }
};

TEST_F(Selecting, ByTimeKeepsWhatCameBefore) {
  const Outcome outcome =
      expect_cut({.times = {{20, 30}}}, {{mmap(7, 5), true},
                                         {sample(1, 7, 10), false},
                                         {record(14, Wire(), 7, 11), false},
                                         {deferred(7, 12), false},
                                         {record(2, Wire().u64(1).u64(9), 7, 13), false},
                                         {finished_round(), true},
                                         {finished_round(), false},
                                         {sample(1, 7, 20), true},
                                         {record(14, Wire(), 7, 21), true},
                                         {record(5, Wire().zeros(24), 7, 22), true},
                                         {deferred(7, 23), true},
                                         {sample(2, 7, 29), true},
                                         {sample(1, 7, 31), false},
                                         {deferred(7, 32), true},
                                         {deferred(7, 33), false},
                                         {comm(7, 40), false},
                                         {comm(8, 0), true}});
  EXPECT_EQ(outcome.feature(21), Wire().u64(20).u64(29).bytes());
  EXPECT_TRUE(outcome.says("dropped 2 samples outside the selection"));
}

TEST_F(Selecting, ByProcessKeepsItsAncestorsAndTheKernel) {
  expect_cut({.pids = {9}}, {{mmap(-1, 0, 1), true},
                             {mmap(0, 0, 1), true},
                             {mmap(7, 1), true},
                             {comm(6, 2), false},
                             {record(16, Wire().u32(6).u32(6).u64(0), 6, 2), false},
                             {fork(8, 7, 3), true},
                             {fork(9, 8, 4), true},
                             {fork(10, 9, 5), false},
                             {sample(1, 8, 6), false},
                             {sample(1, 9, 7), true},
                             {record(14, Wire(), 8, 8), false},
                             {deferred(8, 9), false}});
}

TEST_F(Selecting, ByCpuKeepsTheMappingsOfAnyCpuAndItsOwnTraces) {
  const auto trace = [](u32 cpu) {
    return Wire().u64(8).zeros(24).u32(cpu).u32(0).record(71).u64(cpu);
  };
  expect_cut({.cpus = {1}}, {{mmap(7, 1), true},
                             {sample(1, 7, 2, 0), false},
                             {sample(1, 7, 3, 1), true},
                             {record(14, Wire(), 7, 4, 0), false},
                             {record(2, Wire().zeros(16), 7, 4, 0), false}});
  const Outcome traced = expect_cut({.cpus = {1}}, {{Wire().zeros(8).record(70), true},
                                                    {record(14, Wire(), 7, 4, 0), true},
                                                    {trace(0), false},
                                                    {trace(1), true},
                                                    {trace(-1), true}});
  EXPECT_TRUE(traced.says("remains the hardware trace"));
}

TEST_F(Selecting, ByEventTakesANameOrAPosition) {
  for (const char* name : {"cycles", "cycles:u", "0"}) {
    expect_cut({.events = {name}}, {{sample(1, 7, 1), true}, {sample(2, 7, 2), false}});
  }
  EXPECT_EQ(refusal(base().file(), keeping({.events = {"cyc"}})),
            R"(the recording has no event "cyc")");
}

TEST_F(Selecting, RefusesWhatItCannotJudge) {
  EXPECT_EQ(refusal(usual().file(), keeping({.cpus = {0}})),
            "the samples of cpu-clock have no CPU");
  EXPECT_TRUE(
      converted(base().add(sample(3, 7, 1)).file(), keeping({.cpus = {0}})).ledger().refuses());
}

TEST_F(Selecting, SaysThatCountsAreNotCut) {
  const std::string file = base().add(Wire().zeros(40).record(76)).file();
  EXPECT_TRUE(
      converted(file, keeping({.times = {{0, 1}}})).says("remains the counts of perf stat"));
}

TEST_F(Selecting, TakesTheDroppedCountsOffTheCounters) {
  const auto read = [](u64 time, u64 leader, u64 member) {
    return Wire().u64(1).u64(time).u64(2).u64(leader).u64(1).u64(member).u64(2).record(9);
  };
  const witness::Event leader{
      .sample_type = kIdentifier | kTime | witness::kRead, .read_format = 12, .ids = {1}};
  witness::Event member = leader;
  member.ids = {2};
  const std::string file = Recording()
                               .event(leader)
                               .event(member)
                               .add(read(1, 10, 100))
                               .add(read(2, 15, 170))
                               .add(read(3, 17, 171))
                               .file();
  const Outcome outcome = converted(file, keeping({.times = {{2, 3}}, .events = {"1"}}));
  EXPECT_TRUE(outcome.has_records(read(2, 5, 70).add(read(3, 7, 71)).bytes()));
  EXPECT_TRUE(outcome.says("changed 2 samples whose counter values"));
  EXPECT_TRUE(outcome.says("remains the other events of a group"));
  EXPECT_FALSE(converted(file, keeping({.events = {"0", "1"}})).says("remains"));
}

TEST(Redact, GivesEachNameOneStandIn) {
  const auto comm = [](const char* name) {
    return Wire().u32(7).u32(7).cstr8(name).add(witness::trailer()).record(3);
  };
  const auto mmap = [](const char* path) {
    return Wire().u32(7).u32(7).u64(1).u64(1).u64(0).cstr8(path).add(witness::trailer()).record(1);
  };
  const auto named = [](const char* name) { return Wire().u64(2).u64(1).cstr8(name).record(78); };
  Wire records;
  Wire expected;
  for (const auto& [name, stand_in] :
       {std::pair("vim", "task-1"), {"cc", "task-2"}, {"vim", "task-1"}, {"", ""}}) {
    records.add(comm(name));
    expected.add(comm(stand_in));
  }
  for (const auto& [path, stand_in] : {std::pair("/home/a/b", "/path-1"),
                                       {"[heap]", "[heap]"},
                                       {"/lib/c.ko", "/path-2.ko"},
                                       {"[anon:mine]", "[map-1]"},
                                       {"/home/a/b", "/path-1"}}) {
    records.add(mmap(path));
    expected.add(mmap(stand_in));
  }
  records.add(named("probe_payroll:main"));
  expected.add(named("probe-1:main"));
  const Outcome outcome = converted(usual()
                                        .add(records)
                                        .feature(3, Wire().str("mine"))
                                        .feature(11, Wire().u32(2).str("/opt/perf").str("payroll"))
                                        .file(),
                                    {.redact = true});
  EXPECT_TRUE(outcome.has_records(samples(9).add(expected).bytes()));
  EXPECT_EQ(outcome.feature(3), Wire().str("host").bytes());
  EXPECT_EQ(outcome.feature(11), Wire().u32(2).str("perf").str("text-3").bytes());
  EXPECT_TRUE(outcome.says("remains addresses"));
}

// Only simpleperf's readers give a sample of an unlisted id to the first event.
TEST(Convert, KeepsADialectThatOnlyARecordShows) {
  const Recording recording = Recording()
                                  .event({.sample_type = kIdentifier, .ids = {1}})
                                  .event({.sample_type = kIdentifier, .ids = {2}})
                                  .add(Wire().u64(1).cstr8("secret").record(32778))
                                  .add(Wire().u64(3).record(9));
  const std::string late_version =
      Recording(recording).add(Wire().u64(5).str("6.1").record(80)).pipe();
  for (const Outcome& outcome :
       {converted(recording.file(), {.redact = true}), converted(late_version, to(Layout::file))}) {
    EXPECT_EQ(must(check(as_file(main_file(outcome)))).count(Severity::error), 0U);
  }
}

TEST(Redact, KeepsADialectRecognizable) {
  const Wire ids = Wire().u64(1).u64(0).u64(5).record(32774);
  const Outcome simpleperf = converted(usual()
                                           .add(ids)
                                           .add(Wire().u64(1).cstr8("secret").record(32778))
                                           .feature(11, Wire().u32(1).str("/data/simpleperf"))
                                           .file(),
                                       {.redact = true});
  EXPECT_TRUE(simpleperf.has_records(samples(9).add(ids).bytes()));
  const Outcome hiperf =
      converted(usual().feature(11, Wire().str("hiperf record secret")).file(), {.redact = true});
  EXPECT_EQ(hiperf.feature(11), Wire().str("hiperf").bytes());
}

TEST(Ledger, FoldsEntriesPastItsLimit) {
  Ledger ledger;
  for (int i = 0; i < 600; ++i) ledger.note(Effect::dropped, std::to_string(i));
  EXPECT_EQ(ledger.entries().back().message(), "100 items of other kinds");
}

}  // namespace
}  // namespace perfref::test
