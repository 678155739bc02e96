// Each kind of damage, done to the witness's bytes, and exactly what repair makes of it.
#include "perfref/file/writer.h"
#include "repairing.h"
#include "rule_cases.h"

namespace perfref::test::repairing {
namespace {

TEST(Repair, FinishesAKilledFileWithoutLoss) {
  const Outcome outcome = repaired(killed(kUsual.file()).substr(0, kTable));
  EXPECT_TRUE(outcome.has_records(run(0, 20)));
  EXPECT_TRUE(outcome.lossless());
  EXPECT_TRUE(outcome.says("rebuilt the header"));
}

TEST(Repair, FindsTheFeaturesThatWereWrittenBeforeTheHeader) {
  expect_all_of(kUsual, killed(kUsual.file()));
}

TEST(Repair, TakesNoPartialTrailerForRecords) {
  const Outcome outcome =
      repaired(killed(file_of(run(0, 20))) + std::string(80, '\0') + Wire().str("host").bytes());
  EXPECT_TRUE(outcome.has_records(run(0, 20)));
  EXPECT_TRUE(outcome.says("dropped 148 bytes after the last whole record"));
}

TEST(Repair, GivesTheWholeRecordsAndFeaturesOfACutAtEveryByte) {
  const std::string file = described(one_event().add(samples(4))).file();
  for (size_t size = kDataOffset + kSample; size < file.size(); ++size) {
    const Outcome outcome = repaired(file.substr(0, size));
    ASSERT_TRUE(outcome.has_records(run(0, std::min<size_t>((size - kDataOffset) / kSample, 4))))
        << size;
    ASSERT_FALSE(outcome.lossless()) << size;
    ASSERT_EQ(outcome.feature(3).empty(), size < kDataOffset + 4 * kSample + 80 + 68) << size;
  }
}

TEST(Repair, KnowsAPaddedAttrOfTheTableForTheOneInARecord) {
  Buffer file;
  Writer writer([&](auto&) { return memory_sink(file); }, {.order = ByteOrder::little});
  must(writer.add_event({.size = 96, .sample_type = witness::kIdentifier}, {1}));
  must(writer.add_event({.type = EventType::tracepoint, .sample_type = witness::kIdentifier}, {2}));
  must(writer.set_feature(FeatureId::tracing_data, Buffer(8, 1)));
  const Wire sample = Wire().u64(1).record(9);
  must(writer.write(as_bytes(sample.bytes())));
  must(writer.finalize());
  const u64 data_end = must(Reader::open(as_file(as_text(file)))).container().header.data.end();
  EXPECT_TRUE(repaired(std::string(as_text(file).substr(0, data_end))).has_records(sample.bytes()));
}

TEST(Repair, DerivesAnyOneWrongFieldOfTheHeader) {
  for (const Order order : kOrders) {
    const Wire records = Wire(order).u64(1).record(9).add(Wire(order).u64(2).record(9));
    const Recording recording =
        described(Recording(order)
                      .event({.sample_type = witness::kIdentifier, .ids = {1}})
                      .event({.config = 1, .sample_type = witness::kIdentifier, .ids = {2}})
                      .add(records),
                  order);
    const size_t lowest = order == Order::big ? 7 : 0;
    for (const size_t field : {0, 8, 16, 24, 32, 40, 48}) {
      for (const auto& [byte, bits] : {std::pair(0, 4), std::pair(1, 1), std::pair(5, 0x40)}) {
        SCOPED_TRACE(testing::Message() << "field " << field << ", byte " << byte);
        std::string file = recording.file();
        char& flipped = file[field + (lowest ^ byte)];
        flipped = static_cast<char>(flipped ^ bits);
        expect_all_of(recording, file);
      }
    }
  }
}

TEST(Repair, DerivesAnAttrsOwnSize) {
  for (const u64 size : {56, 4096}) expect_all_of(kUsual, patched(kUsual.file(), 108, 4, size));
}

TEST(Repair, DerivesTheEndOfTheDataFromTheFeatureTable) {
  for (const int error : {-64, -32, -16, -1, 1, 16, 32, 1 << 20}) {
    SCOPED_TRACE(error);
    expect_all_of(kUsual, patched(kUsual.file(), kDataSizeAt, 8, 20 * kSample + error));
  }
  const Recording single = one_event().add(samples(20)).feature(3, Wire().str("host"));
  expect_all_of(single, killed(single.file()));
  const Recording table_last = one_event().add(samples(20)).attrs_after_data();
  expect_all_of(table_last, patched(table_last.file(), kDataSizeAt, 8, 20 * kSample - 8));
}

TEST(Repair, DerivesAnEntryOfTheFeatureTableFromItsNeighbours) {
  for (size_t word = 0; word < 10; ++word) {
    SCOPED_TRACE(word);
    if (word == 1) continue;  // Nothing precedes the first section.
    expect_all_of(kUsual, patched(kUsual.file(), kTable + 8 * word, 8, u64{1} << 40));
  }
}

TEST(Repair, DerivesAWrongBitOfTheBitmap) {
  const u64 bitmap = integer_at(kUsual.file(), kBitmapAt, 8);
  for (const int bit : {1, 7, 9}) {
    SCOPED_TRACE(bit);
    expect_all_of(kUsual, patched(kUsual.file(), kBitmapAt, 8, bitmap ^ u64{1} << bit));
  }
}

TEST(Repair, KeepsTheRecordsWhenTheFeatureTableIsNoise) {
  const Outcome outcome = repaired(kUsual.file().replace(kTable, 80, noise(80)));
  EXPECT_TRUE(outcome.has_records(run(0, 20)));
  EXPECT_TRUE(outcome.says("dropped 5 features cut off or misplaced: HOSTNAME, OSRELEASE"));
}

TEST(Repair, DropsOnlyTheFeatureThatIsDamaged) {
  const Outcome outcome = repaired(patched(kUsual.file(), kTable + 80, 4, 1000));
  EXPECT_TRUE(outcome.says("dropped feature HOSTNAME, in which"));
  EXPECT_EQ(outcome.feature(4), Wire().str("6.1").bytes());
}

TEST(Repair, TakesAttrsAndIdsFromEventDesc) {
  const witness::Event first{.sample_type = witness::kIdentifier, .ids = {1}};
  const witness::Event second{.sample_type = witness::kIdentifier, .ids = {2}};
  Wire described = Wire().u32(2).u32(128);
  described.add(first.attr()).u32(1).str("a").u64(1).add(second.attr()).u32(1).str("b").u64(2);
  const Wire records = Wire().u64(2).record(9).add(Wire().u64(1).record(9));
  const Recording recording =
      Recording().event(first).event(second).add(records).feature(12, described);
  constexpr size_t kAttr = 120;
  expect_all_of(recording, patched(recording.file(), kAttr + 128, 8, 1 << 20));
  expect_all_of(recording, patched(recording.file(), 104, 8, 2));
  expect_all_of(recording,
                patched(recording.file(), kAttr + 24, 8, witness::kIdentifier | 1 << 30));
  const std::string table_last = Recording(recording).attrs_after_data().file();
  expect_all_of(recording, table_last.substr(0, table_last.size() - 100));
}

TEST(Repair, DropsTheRecordsOfAnIdThatTwoEventsList) {
  const Wire kept = Wire().u64(2).record(9);
  const Outcome outcome = repaired(Recording()
                                       .event({.sample_type = witness::kIdentifier, .ids = {1}})
                                       .event({.sample_type = witness::kIdentifier, .ids = {1, 2}})
                                       .add(Wire().u64(1).record(9).add(kept))
                                       .file());
  EXPECT_TRUE(outcome.has_records(kept.bytes()));
  EXPECT_TRUE(outcome.says("dropped 1 sample of no known event"));
}

TEST(Repair, TakesTextOutOfAPipeWhereverItIs) {
  const std::string text = "[ perf record: Woken up 1 times to write data ]\n";
  const std::string front = one_event().add(samples(5)).pipe();
  const Strings pipes{front + run(5, 9) + text, text + front + run(5, 9), front + text + run(5, 9),
                      front + run(5, 9) + std::string(1 << 21, 'x')};
  for (const std::string& pipe : pipes) {
    const Outcome outcome = repaired(pipe);
    EXPECT_TRUE(outcome.has_records(run(0, 9)));
    EXPECT_FALSE(outcome.lossless());
    EXPECT_EQ(outcome.reader().metadata().layout, Layout::file);
  }
}

TEST(Repair, ReadsAPipeThatArrivesInPiecesOrTwice) {
  const std::string pipe = Recording().event({.ids = {1}}).add(samples(3)).pipe();
  Files files;
  const std::string twice = patched(pipe, 8, 8, 17) + pipe;
  u64 reached = 0;
  must(repair(
      as_pipe(twice, 7), Layout::pipe,
      [&](Layout) -> Output {
        return [&](const std::string& name) { return memory_sink(files[name]); };
      },
      [&](u64 done, u64) { reached = std::max(reached, done); }));
  EXPECT_TRUE(gave(read_all(generator::input_of(files)), run(0, 3) + run(0, 3)));
  EXPECT_EQ(read_through(generator::input_of(files)).metadata().events.size(), 1);
  EXPECT_GT(reached, twice.size() * 9 / 10);
}

TEST(Repair, DerivesTheSizeOfARecord) {
  for (const size_t index : {0, 9, 19}) {
    for (const u64 size : {0, 7, 24, 40, 64, 96, 0xffff}) {
      SCOPED_TRACE(testing::Message() << "record " << index << ", size " << size);
      expect_all_of(kUsual,
                    patched(kUsual.file(), kDataOffset + index * kSample + kSizeAt, 2, size));
    }
  }
  const std::string records = run(0, 3) + witness::finished_round().bytes() + run(3, 6);
  EXPECT_TRUE(
      repaired(file_of(patched(records, 3 * kSample + kSizeAt, 2, 0))).has_records(records));
}

// A sample's last bytes are zeros, so zeros that start within those change nothing.
TEST(Repair, LosesOnlyTheRecordsThatDamageTouches) {
  for (const std::string& damage : {noise(90), std::string(90, '\xff'), std::string(90, '\0')}) {
    for (size_t start = 5 * kSample; start < 6 * kSample; ++start) {
      SCOPED_TRACE(testing::Message() << "from " << start << ", " << int{damage[0]});
      const std::string records = run(0, 20).replace(start, damage.size(), damage);
      std::string expected;
      for (size_t i = 0; i < 20; ++i) {
        if (records.substr(i * kSample, kSample) == run(i, i + 1)) expected += run(i, i + 1);
      }
      ASSERT_TRUE(repaired(file_of(records)).has_records(expected));
    }
  }
}

TEST(Repair, FindsRecordsAndFeaturesAfterBytesAreLostOrAdded) {
  constexpr size_t kAt = kDataOffset + 5 * kSample + 12;
  for (const std::string& file :
       {kUsual.file().erase(kAt, 13), kUsual.file().insert(kAt, noise(3 * kMiB))}) {
    const Outcome outcome = repaired(file);
    EXPECT_TRUE(outcome.has_records(run(0, 5) + run(6, 20)));
    EXPECT_EQ(outcome.feature(3), Wire().str("host").bytes());
    EXPECT_TRUE(outcome.says("bytes of damage between records"));
  }
}

TEST(Repair, KeepsNoRecordWhoseEndIsThatOfAnother) {
  EXPECT_TRUE(repaired(file_of(run(0, 20).erase(5 * kSample + 16, 40)))
                  .has_records(run(0, 5) + run(7, 20)));
}

TEST(Repair, SeesZerosThatReachIntoARecordWhichEndsInZeros) {
  const std::string one = Wire().u64(0x1000).u64(5).u64(0).record(9).bytes();
  const std::string two = one + one;
  const auto repair_wiped = [&](size_t start) {
    const Wire records = Wire().raw((two + two + one).replace(start, 96 - start, 96 - start, '\0'));
    return repaired(Recording()
                        .event({.sample_type = witness::kIp | witness::kTime | witness::kAddr})
                        .add(records)
                        .file());
  };
  EXPECT_TRUE(repair_wiped(64).has_records(two + two));
  EXPECT_TRUE(repair_wiped(48).has_records(one + two));
}

TEST(Repair, FindsAFeatureTableWhoseSectionsAreInAnotherOrder) {
  const Recording recording = one_event()
                                  .add(samples(20))
                                  .feature(3, Wire().str("a"))
                                  .feature(4, Wire().str("a"))
                                  .feature(5, Wire().str("a"));
  const std::string file = patched(patched(recording.file(), kTable + 16, 8, kTable + 48 + 136),
                                   kTable + 32, 8, kTable + 48 + 68);
  expect_all_of(recording, killed(file));
}

TEST(Repair, TakesNoCopiesInAStackDumpForRecords) {
  const Wire inner = Wire().u64(0).record(9);
  const Wire stack = Wire(inner).add(inner).add(inner).u64(~u64{0}).zeros(64);
  const Wire outer = Wire().u64(stack.size()).add(stack).u64(stack.size()).record(9);
  const std::string pipe =
      Recording().event({.sample_type = witness::kStackUser}).add(outer).add(outer).pipe();
  EXPECT_TRUE(repaired(pipe.substr(0, pipe.size() - 9)).has_records(outer.bytes()));
}

TEST(Repair, FindsTheSamplesBehindNoiseThatPassesForANewType) {
  const Wire noise = Wire().raw("hello").raw(run(3, 8)).record(21849);
  const std::string pipe =
      one_event().add(Wire().raw(run(0, 3))).add(noise).add(Wire().raw(run(8, 9))).pipe();
  EXPECT_TRUE(repaired(pipe).has_records(run(0, 9)));
}

TEST(Repair, KeepsANewTypeAndDropsAnImpossibleOne) {
  const std::string novel = noise_records(2, 24).bytes();
  const Outcome outcome =
      repaired(file_of(run(0, 3) + novel + run(3, 6) + patched(run(6, 9), 2, 1, 0x40)));
  EXPECT_TRUE(outcome.has_records(run(0, 3) + novel + run(3, 6) + run(7, 9)));
  EXPECT_TRUE(outcome.says("remains 2 records of an unknown type"));
}

TEST(Repair, KeepsWholeTracesAndWideRecords) {
  const Wire trace = Wire().u64(6 * kMiB).zeros(32).record(71).zeros(6 * kMiB);
  const std::string records = run(0, 2) + trace.bytes() + run(2, 4);
  EXPECT_TRUE(
      repaired(killed(file_of(records + trace.bytes().substr(0, 999)))).has_records(records));
  const std::string wide = Wire().u32(32778).u16(96).u16(0).zeros(6 * kMiB - 8).bytes() + run(0, 2);
  EXPECT_TRUE(repaired(killed(file_of(wide))).has_records(wide));
}

TEST(Repair, MendsEachFileOfADirectory) {
  const std::string main = one_event().add(samples(1)).file();
  const Outcome outcome(
      generator::repaired({{"data", buffer(main)},
                           {"data.0", buffer(run(1, 4) + "\t")},
                           {"data.1", buffer(wrapped(zstd_flushes({run(4, 8)})))}}));
  EXPECT_TRUE(outcome.has_records(run(0, 8)));
  EXPECT_EQ(outcome.files().size(), 3);
  EXPECT_EQ(outcome.ledger().entries().front().place.part, "data.0");
  EXPECT_TRUE(
      repaired(one_event().add(samples(1)).feature(24, Wire().u64(1)).file()).says("data.N"));
}

TEST(Repair, RefusesWhatCannotBeDecoded) {
  EXPECT_EQ(repair_refusal(""), "file.empty");
  EXPECT_EQ(repair_refusal(zstd_frame(kUsual.file())), "file.wrapped");
  EXPECT_EQ(repair_refusal(kUsual.file().substr(0, 50)), "header.cut");
  EXPECT_EQ(repair_refusal(kUsual.file().substr(0, 200)), "attr.table-outside");
  EXPECT_EQ(repair_refusal(Recording().event({.sample_type = 1 << 30}).pipe()),
            "attr.unknown-layout");
  EXPECT_EQ(repair_refusal(Recording().event({}).event({}).add(samples(1)).pipe()),
            "attr.id-position");
  EXPECT_EQ(repair_refusal(Recording().feature(12, Wire().u32(0).u32(128)).add(samples(1)).pipe()),
            "attr.none");
}

TEST(Repair, WritesAValidFileForEveryCaseOfEveryRule) {
  for (const auto group : {witness::container_cases, witness::event_cases, witness::feature_cases,
                           witness::framing_cases, witness::compression_cases,
                           witness::record_cases, witness::meaning_cases}) {
    for (const witness::RuleCase& each : group()) {
      if (!each.trigger.directory.empty()) continue;
      SCOPED_TRACE(each.rule);
      EXPECT_NO_THROW(generator::require_valid_repair(as_bytes(each.trigger.bytes)));
      if (!each.twin.directory.empty()) continue;
      EXPECT_NO_THROW(generator::require_repair_keeps_meaning(one_file(each.twin.bytes)));
    }
  }
}

}  // namespace
}  // namespace perfref::test::repairing
