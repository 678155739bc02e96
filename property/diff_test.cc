// What diff tells apart, and what it does not, on the bytes of the independent witness.
#include "perfref/text/diff.h"

#include "support.h"

namespace perfref::test {
namespace {

using witness::sample;

// "subject: field" for each.
Strings differences(std::string_view a, std::string_view b) {
  Reader first = must(Reader::open(as_file(a)));
  Reader second = must(Reader::open(as_file(b)));
  Strings found;
  for (const Difference& difference : must(diff(first, second))) {
    found.push_back(difference.subject + ": " + difference.field);
  }
  return found;
}

Wire named_task(std::string_view name) {
  return Wire().u32(1).u32(2).cstr8(name).u32(1).u32(2).u64(0).record(3);
}

TEST(Diff, IgnoresLayoutOrderCompressionAndPadding) {
  const auto named = [](Recording recording, Order order = Order::little) {
    return recording.feature(3, Wire(order).str("host"));
  };
  const std::string plain = named(one_event().add(samples(3))).file();
  const Wire packed = witness::compressed(83, witness::zstd_frame(samples(3).bytes()));
  for (const std::string& same : {
           named(one_event().add(samples(3))).pipe(),
           named(one_event().add(samples(3)).attrs_after_data()).file(),
           named(one_event(Order::big).add(samples(3, 1, Order::big)), Order::big).file(),
           named(one_event().compression().add(packed).add(witness::finished_round())).file(),
           named(Recording().event({.size = 64}).add(samples(3))).file(),
           one_event().add(samples(3)).feature(3, Wire().u32(5).raw({"host\0", 5})).file(),
       }) {
    EXPECT_EQ(differences(plain, same), Strings());
  }
}

TEST(Diff, MergesADirectoryByTime) {
  const ScratchDirectory scratch;
  one_event().directory(scratch / "dir", {sample(2), Wire().add(sample(1)).add(sample(3))});
  const std::string file = one_event().add(sample(1)).add(sample(2)).add(sample(3)).file();
  Reader first = must(Reader::open(scratch / "dir"));
  Reader second = must(Reader::open(as_file(file)));
  EXPECT_TRUE(must(diff(first, second)).empty());
}

TEST(Diff, NamesWhatDiffers) {
  const auto against = [](const Recording& other) {
    return differences(one_event().add(samples(2)).file(), other.file());
  };
  EXPECT_EQ(against(one_event().add(sample(1)).add(sample(2, 0x2000))),
            Strings{"record 1 (SAMPLE): ip"});
  EXPECT_EQ(against(one_event().add(sample(1))), Strings{"record 1 of the first: "});
  EXPECT_EQ(against(one_event().add(named_task("a")).add(samples(2))), Strings{"record 0: "});
  EXPECT_EQ(against(Recording().event({.config = 1}).add(samples(2))),
            Strings{"attr 0: attr.config"});
  EXPECT_EQ(against(one_event().add(samples(2)).feature(3, Wire().str("a"))),
            Strings{"feature HOSTNAME: "});
}

TEST(Diff, SeesBytesThatAreNotUtf8AndPayloads) {
  const auto file = [](const Wire& records) { return one_event().add(records).file(); };
  EXPECT_EQ(differences(file(named_task("\xfe")), file(named_task("\xff"))),
            Strings{"record 0 (COMM): wire.comm"});
  const auto trace = [](std::string_view payload) {
    return Wire().u64(8).zeros(32).record(71).raw(payload);
  };
  EXPECT_EQ(differences(file(trace("abcdefgh")), file(trace("abcdeXgh"))),
            Strings{"record 0 (AUXTRACE): payload[5]"});
}

TEST(Diff, NamesWhatOnlyOneHasWhicheverComesFirst) {
  const std::string plain = one_event().add(named_task("a")).file();
  const std::string more =
      one_event().add(named_task("\xff")).add(sample(1)).feature(3, Wire().str("a")).file();
  EXPECT_EQ(differences(plain, more),
            (Strings{"feature HOSTNAME: ", "record 0 (COMM): comm", "record 0 (COMM): wire",
                     "record 1 of the second: "}));
  EXPECT_EQ(differences(more, plain),
            (Strings{"feature HOSTNAME: ", "record 0 (COMM): comm", "record 0 (COMM): wire",
                     "record 1 of the first: "}));
}

TEST(Diff, LooksIntoListsAndNumbersRecordsAsEachFileDoes) {
  const auto chained = [](const std::vector<u64>& chain, const Wire& first = Wire()) {
    const Wire record = Wire().u64(chain.size()).words(chain).record(9);
    return Recording().event({.sample_type = witness::kCallchain}).add(first).add(record).file();
  };
  EXPECT_EQ(differences(chained({1, 2}), chained({1, 3}, witness::finished_round())),
            Strings{"records 0 and 1 (SAMPLE): callchain[1]"});
  EXPECT_EQ(differences(chained({1}), chained(std::vector<u64>(100, 1))),
            Strings{"record 0 (SAMPLE): callchain"});
}

TEST(Diff, StopsAtTen) {
  EXPECT_EQ(differences(one_event().add(samples(30)).file(),
                        Recording().event({.config = 1}).add(samples(30, 100)).file())
                .size(),
            10U);
}

TEST(Diff, IgnoresAStackDumpBeyondItsValidPart) {
  const auto dumped = [](std::string_view stack) {
    const Wire record = Wire().u64(8).raw(stack).u64(4).record(9);
    return Recording().event({.sample_type = witness::kStackUser}).add(record).file();
  };
  EXPECT_EQ(differences(dumped("abcdefgh"), dumped("abcdXXXX")), Strings());
  EXPECT_EQ(differences(dumped("abcdefgh"), dumped("abcXefgh")),
            Strings{"record 0 (SAMPLE): stack_user.data"});
}

TEST(Diff, TellsTwoBuildsOfOnePathApart) {
  const auto build = [](std::string_view id) {
    return Wire().u32(-1U).chars(id, 24).cstr8("/a").record(67, 2);
  };
  const auto file = [](const Wire& records) { return one_event().add(records).pipe(); };
  EXPECT_EQ(differences(file(build("x")), file(build("x").add(build("x")))), Strings());
  EXPECT_EQ(differences(file(build("x")), file(build("x").add(build("y")))).size(), 1U);
}

}  // namespace
}  // namespace perfref::test
