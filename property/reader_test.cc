// The reader, on recordings that the witness builds. compressed_test.cc has the compressed ones.
#include "support.h"
#include "witness_examples.h"

namespace perfref::test {
namespace {

using witness::patched;

Wire hostname(Order order = Order::little) { return Wire(order).str("host"); }

Recording two_events(Order order = Order::little) {
  const u64 fields = witness::kIdentifier | witness::kTime;
  return Recording(order)
      .event({.config = 1, .sample_type = fields, .ids = {11, 12}})
      .event({.config = 2, .sample_type = fields | witness::kIp, .ids = {21}})
      .feature(3, hostname(order));
}

Wire samples_of_both(Order order = Order::little) {
  return Wire(order).u64(12).u64(100).record(9).add(Wire(order).u64(21).u64(5).u64(200).record(9));
}

// The index of each kernel record's event, and its time.
using Attribution = std::vector<std::pair<size_t, u64>>;

Attribution attribute(std::string_view recording) {
  Reader reader = must(Reader::open(as_file(recording)));
  Attribution all;
  while (const RawRecord* record = reader.next()) {
    if (const Event* event = reader.metadata().context(*record).event) {
      all.emplace_back(event->index, reader.metadata().time_of(*record, *event).value_or(0));
    }
  }
  return all;
}

Wire auxtrace(std::string_view payload) {
  return Wire().u64(payload.size()).zeros(32).record(71).raw(payload);
}

TEST(Reader, EveryLayoutMeansTheSame) {
  for (const Order order : kOrders) {
    const Wire records = samples_of_both(order);
    Recording recording = two_events(order).add(records);
    for (const std::string& bytes :
         {recording.file(), recording.pipe(), recording.attrs_after_data().file()}) {
      EXPECT_TRUE(gave(read_all(bytes), records.bytes()));
      EXPECT_EQ(attribute(bytes), (Attribution{{0, 100}, {1, 200}}));
      const Reader reader = read_through(as_file(bytes));
      const Metadata& metadata = reader.metadata();
      EXPECT_EQ(metadata.order, byte_order(order));
      ASSERT_EQ(metadata.events.size(), 2);
      EXPECT_EQ(metadata.events[0].ids, (std::vector<u64>{11, 12}));
      EXPECT_EQ(metadata.events[1].attr.config, 2);
      EXPECT_EQ(metadata.feature<StringFeature>(FeatureId::hostname).value().value.value, "host");
    }
  }
}

TEST(Reader, APipeMayArriveInPiecesOfAnySize) {
  const Wire records = samples(3).add(auxtrace("the trace itself")).add(samples(2));
  const Recording recording = one_event().feature(3, hostname()).add(records);
  for (const std::string& bytes : {recording.pipe(), recording.file()}) {
    for (size_t size = 1; size <= bytes.size(); ++size) {
      ASSERT_TRUE(gave(read_all(as_pipe(bytes, size)), records.bytes())) << size;
    }
  }
}

TEST(Reader, TheLargestRecordsCrossItsBlocks) {
  const Wire records = noise_records(9, 65535);
  EXPECT_TRUE(gave(read_all(one_event().add(records).file()), records.bytes()));
}

TEST(Reader, ADirectoryGivesItsFilesInNumericOrder) {
  const ScratchDirectory scratch;
  Wire all = samples(2);
  std::vector<Wire> rings;
  for (u64 ring = 0; ring < 12; ++ring) all.add(rings.emplace_back(samples(ring % 3, 100 * ring)));
  one_event().add(samples(2)).directory(scratch / "d", rings);
  EXPECT_TRUE(gave(read_all(open_input(scratch / "d")), all.bytes()));
  EXPECT_EQ(read_through(open_input(scratch / "d")).metadata().layout, Layout::directory);
}

TEST(Reader, ADirectoryWithoutItsFeatureIsJustItsMainFile) {
  const ScratchDirectory scratch;
  one_event().directory(scratch / "d", {samples(5)});
  witness::save(scratch / "d/data", one_event().add(samples(2)).file());
  EXPECT_TRUE(gave(read_all(open_input(scratch / "d")), samples(2).bytes()));
}

TEST(Reader, EveryFeatureIsFoundInEitherWidthOfBitmap) {
  for (const Order order : kOrders) {
    Recording recording = one_event(order).add(samples(1, 1, order));
    std::map<FeatureId, Buffer> expected;
    std::vector<witness::Example> examples = witness::feature_examples(order);
    examples.push_back({"unknown", 200, Wire(order).raw("private")});
    for (const auto& [name, id, body, misc] : examples) {
      if (name == "DIR_FORMAT") continue;
      recording.feature(id, body);
      expected[FeatureId{id}].assign(body.bytes().begin(), body.bytes().end());
    }
    for (const std::string& bytes : {recording.file(), recording.narrow_bitmap().file()}) {
      EXPECT_EQ(read_through(as_file(bytes)).metadata().features(), expected);
    }
  }
}

TEST(Reader, ABigEndianBitmapNeedsNoHostname) {
  Recording recording = one_event(Order::big).add(samples(1, 1, Order::big)).compression();
  for (const std::string& bytes : {recording.file(), recording.narrow_bitmap().file()}) {
    EXPECT_TRUE(read_through(as_file(bytes)).metadata().has(FeatureId::compressed));
  }
}

TEST(Reader, PayloadsLieOutsideTheirRecords) {
  const std::string blob = witness::tracing_data_example(Order::little).align8().bytes();
  // This trace looks like records, and is longer than a block of the reader's.
  const Wire records = Wire()
                           .u32(blob.size())
                           .u32(0)
                           .record(66)
                           .raw(blob)
                           .add(auxtrace(samples(9000).bytes()))
                           .add(samples(1, 77));
  const std::string pipe = one_event().add(records).pipe();
  const Reading reading = read_all(pipe);
  EXPECT_TRUE(gave(reading, records.bytes()));
  EXPECT_EQ(reading.count, 3);

  // These two never ask for the payloads.
  EXPECT_EQ(attribute(pipe), (Attribution{{0, 77}}));
  const Reader reader = read_through(as_file(pipe));
  EXPECT_EQ(as_text(reader.metadata().features().at(FeatureId::tracing_data)), blob);
}

TEST(Reader, IdZeroIsTheFirstEventAndAnUnknownIdIsNone) {
  Recording recording = two_events();
  for (const u64 id : {21, 0, 99}) recording.add(Wire().u64(500 + id).u64(id).record(14));
  EXPECT_EQ(attribute(recording.file()), (Attribution{{1, 521}, {0, 500}}));
}

TEST(Reader, AnOverstatedKsymbolHasItsTrailerAfterItsBody) {
  Wire ksymbol = Wire().u64(1).u32(2).u16(1).u16(0).cstr8("prog").u64(300).u64(21);
  EXPECT_EQ(attribute(two_events().add(ksymbol.u64(7).u64(11).record(17)).file()),
            (Attribution{{1, 300}}));
}

TEST(Reader, AKsymbolWhoseTrailerFitsNoEventHasNone) {
  Wire ksymbol = Wire().u64(1).u32(2).u16(1).u16(0).cstr8("prog").u64(300).u64(99);
  EXPECT_EQ(attribute(two_events().add(ksymbol.u64(7).u64(0).record(17)).file()), Attribution());
}

TEST(Reader, TheIdleTaskInAKsymbolsTrailerIsNotIdZero) {
  using witness::kIdentifier, witness::kTid, witness::kTime;
  const Wire ksymbol = Wire().u64(1).u32(2).u16(1).u16(0).cstr8("prog");
  const std::string file = Recording()
                               .event({.sample_type = kIdentifier, .ids = {11}})
                               .event({.sample_type = kIdentifier | kTid | kTime, .ids = {21}})
                               .add(Wire(ksymbol).u32(0).u32(0).u64(300).u64(21).record(17))
                               .file();
  EXPECT_EQ(attribute(file), (Attribution{{1, 300}}));
}

TEST(Reader, BranchCountersAreSharedByAGroup) {
  const witness::Event member{.branch_sample_type = 1 << 19};
  const std::string file = one_event()
                               .event(member)
                               .event({})
                               .add(samples(1))
                               .feature(17, Wire().u32(1).str("group").u32(0).u32(2))
                               .file();
  const Reader reader = read_through(as_file(file));
  std::vector<bool> counted;
  for (const Event& event : reader.metadata().events) counted.push_back(event.branch_counters);
  EXPECT_EQ(counted, (std::vector{true, true, false}));
}

TEST(Reader, TheMinimalProducer) {
  const Wire records = Wire().u32(7).u32(7).raw("cat").u8(0).record(3).add(Wire().u64(1).record(9));
  Recording recording = Recording().event({.size = 64, .sample_type = witness::kIp, .flags = 0});
  const std::string with_section = recording.add(records).bare_attr_size().file();
  // The section of ids is uncounted, first in attr_size alone, then in the table's size too, and
  // then it is gone.
  const std::string uncounted = patched(with_section, 32, 8, 64);
  const std::string without = patched(uncounted, 40, 8, 104 + 64).erase(104 + 64, 16);
  for (const std::string& bytes : {with_section, uncounted, without}) {
    EXPECT_TRUE(gave(read_all(bytes), records.bytes()));
    EXPECT_EQ(attribute(bytes), (Attribution{{0, 0}, {0, 0}}));
  }
}

TEST(Reader, TheOldestHeadersAndAttrs) {
  const std::string file = Recording().event({.size = 0}).add(samples(2)).file();
  for (const std::string& bytes : {file, patched(file, 8, 8, 72), "PERFFILE" + file.substr(8)}) {
    EXPECT_TRUE(gave(read_all(bytes), samples(2).bytes()));
  }
}

TEST(Simpleperf, AWideRecordHasTheTopOfItsSizeInMisc) {
  const Wire wide = Wire().u32(32777).u16(1).u16(4464).u32(69988).raw(witness::noise(69988));
  const Wire records = Wire(wide).add(samples(1));
  const Reading reading = read_all(one_event().add(records).file());
  EXPECT_TRUE(gave(reading, records.bytes()));
  EXPECT_EQ(reading.count, 2);
}

TEST(Simpleperf, SplitRecordsLoseAlignmentButNotFraming) {
  const Wire records = noise_records(2, 65535, 32772).add(Wire().record(32773)).add(samples(1, 9));
  const std::string file = one_event().add(records).file();
  EXPECT_TRUE(gave(read_all(file), records.bytes()));
  EXPECT_EQ(attribute(file), (Attribution{{0, 9}}));
}

TEST(Simpleperf, EventIdAddsAnIdInMidStream) {
  const Wire sample = Wire().u64(99).u64(5).u64(6).record(9);
  const Wire added = Wire().u64(1).u64(1).u64(99).record(32774);
  EXPECT_EQ(attribute(two_events().add(added).add(sample).file()), (Attribution{{1, 6}}));
}

TEST(Cut, AFileIsNeverASuccess) {
  const Wire records = samples_of_both().add(auxtrace("8 bytes.")).add(samples_of_both());
  Recording recording = two_events().add(records).feature(7, Wire().u32(2).u32(2));
  for (const std::string& file : {recording.file(), recording.attrs_after_data().file()}) {
    for (size_t size = 0; size < file.size(); ++size) {
      const Reading reading = read_all(std::string_view(file).substr(0, size));
      ASSERT_EQ(reading.faults.size(), 1) << size;
      ASSERT_TRUE(records.bytes().starts_with(reading.records)) << size;
    }
  }
}

TEST(Cut, EveryWholeRecordBeforeItIsDelivered) {
  const Wire records = samples(4);
  const Recording recording = one_event().add(records);
  const std::string file = recording.file();
  const std::string unfinished = patched(patched(file, 48, 8, 0), 72, 8, 0xff8);
  for (size_t lost = 1; lost <= records.size(); ++lost) {
    const auto cut = [&](const std::string& bytes) {
      return read_all(bytes.substr(0, bytes.size() - lost));
    };
    const std::string whole = samples((records.size() - lost) / 32).bytes();
    ASSERT_TRUE(gave(cut(file), whole, {"file.truncated"})) << lost;
    ASSERT_TRUE(gave(cut(unfinished), whole, {"file.unfinished"})) << lost;
    // Nothing tells that a pipe was cut between two records.
    ASSERT_TRUE(
        gave(cut(recording.pipe()), whole, lost % 32 == 0 ? Strings() : Strings{"stream.cut"}))
        << lost;
  }
}

TEST(Cut, APayloadIsMissed) {
  const std::string pipe = one_event().add(auxtrace("8 bytes.")).pipe();
  for (size_t lost = 1; lost <= 8; ++lost) {
    EXPECT_EQ(read_all(pipe.substr(0, pipe.size() - lost)).faults, Strings{"record.payload-cut"});
  }
}

TEST(Reader, AFileLargeEnoughToBeReadAheadIsReadWholeOrLeftEarly) {
  const Wire records = noise_records(200, 65528);
  const std::string file = one_event().add(records).feature(3, Wire().str("host")).file();
  EXPECT_TRUE(gave(read_all(file), records.bytes()));
  Reader left_early = must(Reader::open(as_file(file)));
  EXPECT_NE(left_early.next(), nullptr);
}

TEST(Reader, AMappedFileGivesTheSameRecordsAcrossItsWindows) {
  const ScratchDirectory scratch;
  for (const size_t count : {1, 20, 70, 400}) {
    const Wire records = noise_records(count, 65001);
    witness::save(scratch / "file", one_event().add(records).feature(3, Wire().str("host")).file());
    EXPECT_TRUE(gave(read_all(open_input(scratch / "file", Access::mapped)), records.bytes()));
  }
}

}  // namespace
}  // namespace perfref::test
