// Time order against a plain stable sort, on seeded random recordings.
#include "perfref/file/time_order.h"

#include <rapidcheck.h>

#include "expect_always.h"
#include "support.h"

namespace perfref::test {
namespace {

struct Stamped {
  u64 time;
  Wire record;
};

u64 up_to(u64 most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<u64>(0, most + 1));
}

// A sample, or a record of another size with its time in a trailer. No two are alike.
void add_record(u64 time, Wire& to, std::vector<Stamped>& all) {
  const Wire comm = Wire().u32(all.size()).u32(7).cstr8(std::string(up_to(40), 'c'));
  const Wire record = up_to(2) != 0 ? witness::sample(time, all.size())
                                    : Wire(comm).u32(7).u32(7).u64(time).record(3);
  to.add(record);
  all.push_back({time, record});
}

// No record is older than the newest before the last marker but one. Times are close, so that many
// are equal.
Wire rounds_that_keep_the_promise(std::vector<Stamped>& all) {
  Wire records;
  u64 floor = 1;
  u64 newest = 1;
  for (u64 rounds = up_to(8); rounds > 0; --rounds) {
    const u64 newest_before = newest;
    for (u64 count = up_to(12); count > 0; --count) {
      add_record(floor + up_to(20), records, all);
      newest = std::max(newest, all.back().time);
    }
    records.add(witness::finished_round());
    floor = newest_before;
  }
  return records;
}

// A multimap keeps equal keys in the order that they came in.
std::string sorted(const std::vector<Stamped>& all) {
  std::multimap<u64, Wire> by_time;
  for (const Stamped& each : all) by_time.emplace(each.time, each.record);
  Wire records;
  for (const auto& [time, record] : by_time) records.add(record);
  return records.bytes();
}

// From less than one record, so that each is spilled, to more than all of them.
size_t any_memory() { return *rc::gen::element<size_t>(1, 300, 1000, 4000, kMiB); }

std::string in_time_order(Input input, TimeOrder::Options options = {}) {
  Reader reader = must(Reader::open(std::move(input)));
  TimeOrder order(reader, options);
  std::string records;
  while (const RawRecord* record = order.next()) {
    if (is_kernel_record(record->type)) records += as_text(record->bytes);
  }
  must(order.status());
  return records;
}

TEST(TimeOrder, IsAStableSortWhileThePromiseHolds) {
  expect_always([] {
    std::vector<Stamped> all;
    Wire records = rounds_that_keep_the_promise(all);
    if (up_to(1) == 1) records = witness::compressed(81, witness::zstd_frame(records.bytes()));
    const Recording recording = one_event().add(records);
    const std::string bytes = up_to(1) == 1 ? recording.pipe() : recording.file();
    RC_ASSERT(in_time_order(as_file(bytes), {.memory = any_memory()}) == sorted(all));
  });
}

TEST(TimeOrder, IsAStableSortOfADirectory) {
  expect_always([] {
    std::vector<Stamped> all;
    std::vector<Wire> rings(1 + up_to(3));
    for (Wire& ring : rings) ring = rounds_that_keep_the_promise(all);
    const ScratchDirectory scratch;
    one_event().directory(scratch / "d", rings);
    RC_ASSERT(in_time_order(open_input(scratch / "d"), {.memory = any_memory()}) == sorted(all));
  });
}

TEST(TimeOrder, IsAStableSortOfAnythingIfRoundsAreNotTrusted) {
  expect_always([] {
    std::vector<Stamped> all;
    Wire records = rounds_that_keep_the_promise(all);
    records.add(rounds_that_keep_the_promise(all));
    const std::string file = one_event().add(records).file();
    RC_ASSERT(in_time_order(as_file(file), {.trust_rounds = false, .memory = any_memory()}) ==
              sorted(all));
  });
}

TEST(TimeOrder, SpilledRunsMayBeLongerThanTheirWindows) {
  std::vector<Stamped> all;
  Wire records;
  for (u64 i = 0; i < 300; ++i) {
    const u64 time = 1 + i * 37 % 101;
    const Wire body = Wire().u64(i).u64(7).u64(time).zeros(i % 10 == 0 ? 65496 : 8 * i);
    records.add(all.emplace_back(time, body.record(9)).record);
  }
  const std::string file = one_event().add(records).file();
  EXPECT_TRUE(in_time_order(as_file(file), {.memory = 500 * kKiB}) == sorted(all));
}

// Each number is a sample at that time, and kMarker is a FINISHED_ROUND.
constexpr u64 kMarker = 1000;

std::vector<u64> delivery_of(const std::vector<u64>& times) {
  Recording recording = one_event();
  for (const u64 time : times) {
    recording.add(time == kMarker ? witness::finished_round() : witness::sample(time));
  }
  const std::string file = recording.file();
  Reader reader = must(Reader::open(as_file(file)));
  TimeOrder order(reader);
  std::vector<u64> delivered;
  while (const RawRecord* record = order.next()) {
    const bool is_sample = record->type == RecordType::sample;
    delivered.push_back(is_sample ? witness::integer_at(as_text(record->bytes), 24, 8) : kMarker);
  }
  return delivered;
}

TEST(TimeOrder, AMarkerReleasesWhatPrecededTheMarkerBeforeIt) {
  EXPECT_EQ(delivery_of({1, 4, kMarker, 3, 7, kMarker, 5, 9, kMarker, 8}),
            (std::vector<u64>{kMarker, kMarker, 1, 3, 4, kMarker, 5, 7, 8, 9}));
}

TEST(TimeOrder, ARecordThatBreaksThePromiseIsLateButNotLost) {
  EXPECT_EQ(delivery_of({5, kMarker, 6, kMarker, 2}),
            (std::vector<u64>{kMarker, kMarker, 5, 2, 6}));
}

TEST(TimeOrder, RecordsWithoutATimeComeAtOnce) {
  EXPECT_EQ(delivery_of({5, 0, UINT64_MAX, 3}), (std::vector<u64>{0, UINT64_MAX, 3, 5}));
}

}  // namespace
}  // namespace perfref::test
