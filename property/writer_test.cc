// What the writer writes, as the witness's parser sees it, and what it leaves when writes fail.
#include "witness_parser.h"
#include "writing.h"

namespace perfref::test {
namespace {

using witness::parse;
using witness::Parsed;

constexpr CompressionOptions kZstd{.level = 1};

Buffer string_feature(std::string_view text, Order order = Order::little) {
  const std::string bytes = Wire(order).str(text).bytes();
  return {bytes.begin(), bytes.end()};
}

struct Mode {
  const char* name;
  WriterOptions options;

  friend std::ostream& operator<<(std::ostream& out, const Mode& mode) { return out << mode.name; }
};

class Writing : public testing::TestWithParam<Mode> {
 protected:
  static constexpr u64 kBatches = 3;

  static const WriterOptions& options() { return GetParam().options; }
  static bool is_directory() { return options().layout == Layout::directory; }
  static Wire batch(u64 index) {
    return samples(20, 1 + 20 * index).add(witness::finished_round());
  }

  static std::string batches(u64 count) {
    Wire all;
    for (u64 i = 0; i < count; ++i) all.add(batch(i));
    return all.bytes();
  }

  struct Outcome {
    Status status;
    u64 flushed = 0;  // Batches.
  };

  // Works as a recorder does, and tries to finalize whatever has happened.
  static Outcome record(Disk& disk) {
    Writer writer = writer_for(disk, options());
    Outcome outcome;
    const Status recorded = attempt([&] {
      add_event(writer, {.ids = {11, 12}});
      must(writer.set_feature(FeatureId::hostname, string_feature("host")));
      must(writer.set_feature(FeatureId::version, string_feature("1.0")));
      const size_t part = is_directory() ? must(writer.add_part()) : 0;
      if (is_directory()) must(writer.seal());
      for (; outcome.flushed < kBatches; ++outcome.flushed) {
        write_each(writer, batch(outcome.flushed), part);
        must(writer.flush());
      }
    });
    outcome.status = writer.finalize();
    EXPECT_TRUE(recorded || !outcome.status) << "finalizing hid a failure";
    return outcome;
  }

  static Disk undisturbed() {
    Disk disk;
    must(record(disk).status);
    return disk;
  }

  // All that was flushed is there, and nothing that was not written.
  static void expect_salvageable(Disk& disk, u64 flushed) {
    const Reading reading = read_all(disk.input());
    EXPECT_TRUE(reading.records.starts_with(batches(flushed)));
    EXPECT_TRUE(batches(kBatches).starts_with(reading.records));
    if (options().layout == Layout::pipe) return;
    // The last write to a directory adds nothing that a reader lacks.
    if (is_directory() && flushed == kBatches && disk.files == undisturbed().files) return;
    ASSERT_EQ(reading.faults.size(), 1);
    if (disk.files["data"].empty()) return;
    EXPECT_EQ(reading.faults.front(), "file.unfinished");
    // A reader that knows nothing of recovery gets as far.
    EXPECT_TRUE(records_on(disk).starts_with(batches(flushed)));
  }

  static std::string records_on(Disk& disk) {
    Parsed parsed = parse(disk.files["data"]);
    EXPECT_EQ(parsed.left_over, 0);
    return is_directory() ? witness::parse_records(disk.files["data.0"]).records : parsed.records;
  }

  // Disturbs the first write, then the second, and so on until a run gets through undisturbed.
  static void fail_each_write(const std::function<ssize_t(size_t later, size_t size)>& failure) {
    const size_t writes = undisturbed().writes;
    ASSERT_GT(writes, kBatches);
    for (size_t first = 0; first < writes; ++first) {
      SCOPED_TRACE("from write " + std::to_string(first));
      Disk disk([&](size_t write, size_t size) {
        return write < first ? static_cast<ssize_t>(size) : failure(write - first, size);
      });
      const Outcome outcome = record(disk);
      ASSERT_FALSE(outcome.status);
      EXPECT_EQ(outcome.status.error().rule, kSystemError);
      expect_salvageable(disk, outcome.flushed);
    }
  }
};

INSTANTIATE_TEST_SUITE_P(
    Mode, Writing,
    testing::Values(Mode{"File", {}}, Mode{"AttrsAfterData", {.attrs_after_data = true}},
                    Mode{"CompressedFile", {.compression = kZstd}},
                    Mode{"Pipe", {.layout = Layout::pipe}},
                    Mode{"CompressedPipe", {.layout = Layout::pipe, .compression = kZstd}},
                    Mode{"Directory", {.layout = Layout::directory}},
                    Mode{"CompressedDirectory",
                         {.layout = Layout::directory, .compression = kZstd}}),
    testing::PrintToStringParamName());

TEST_P(Writing, TheWitnessFindsWhatWasWritten) {
  Disk disk = undisturbed();
  Parsed parsed = parse(disk.files["data"]);
  EXPECT_EQ(parsed.attrs, Strings{witness::Event().attr().bytes()});
  EXPECT_EQ(parsed.ids, (std::vector<std::vector<u64>>{{11, 12}}));
  EXPECT_TRUE(parsed.features[3].starts_with(Wire().str("host").bytes()));
  EXPECT_EQ(parsed.features.contains(24), is_directory());
  EXPECT_EQ(parsed.features.contains(27), options().compression.level != 0);
  EXPECT_EQ(parsed.attrs_offset > parsed.data_offset, options().attrs_after_data);
  EXPECT_EQ(records_on(disk), batches(kBatches));
  EXPECT_TRUE(gave(read_all(disk.input()), batches(kBatches)));
}

TEST_P(Writing, ShortWritesAndSignalsChangeNothing) {
  Disk disk([](size_t write, size_t size) {
    return write % 3 == 0 ? -EINTR : static_cast<ssize_t>(std::min(size, 1 + write % 11));
  });
  EXPECT_TRUE(record(disk).status);
  EXPECT_EQ(disk.files, undisturbed().files);
}

TEST_P(Writing, AnyWriteMayFailOnce) {
  fail_each_write(
      [](size_t later, size_t size) { return later == 0 ? -EIO : static_cast<ssize_t>(size); });
}

TEST_P(Writing, AnyWriteMayFailForGood) {
  fail_each_write([](size_t /*later*/, size_t /*size*/) { return -ENOSPC; });
}

TEST_P(Writing, AWriteThatTakesNothingIsAFailure) {
  fail_each_write([](size_t /*later*/, size_t /*size*/) { return 0; });
}

TEST_P(Writing, AnyWriteMayStopEarlyAndThenFail) {
  fail_each_write([](size_t later, size_t /*size*/) { return later == 0 ? 13 : -ENOSPC; });
}

TEST(Writer, AttrsBeforeAndAfterTheDataMeanTheSame) {
  const auto write = [](bool late) {
    const witness::Event second{.config = 2, .ids = {21}};
    Disk disk;
    Writer writer = writer_for(disk, {.attrs_after_data = late});
    add_event(writer, {.ids = {11, 12}});
    if (!late) add_event(writer, second);
    write_each(writer, samples(5));
    if (late) add_event(writer, second);
    must(writer.finalize());
    const Parsed parsed = parse(disk.files["data"]);
    EXPECT_EQ(parsed.attrs.size(), 2);
    return std::tuple(parsed.attrs, parsed.ids, parsed.features, parsed.records);
  };
  EXPECT_EQ(write(false), write(true));
}

TEST(Writer, ALateEventIsRefusedIfTheTableIsAlreadyWritten) {
  Disk disk;
  Writer writer = writer_for(disk, {});
  write_each(writer, samples(1));
  EXPECT_EQ(attempt([&] { add_event(writer); }).error().rule, kBadInput);
}

TEST(Writer, RefusesWhatItWouldHaveToDrop) {
  Buffer bytes;
  const auto refusal = [&](Record record) {
    return encode_record(std::move(record), {}, bytes).error_or(Finding()).message;
  };
  EXPECT_EQ(refusal({RecordType::sample, 0, Sample{.ip = 1}}),
            "a record of type SAMPLE needs an event in its context");
  EXPECT_EQ(refusal({RecordType::mmap, 0, Comm{{1, 1}, "cat"}}),
            "a record of type MMAP cannot hold this body");
  EXPECT_EQ(refusal({.body = Comm{{1, 1}, "cat"}}), "a record of type 0 cannot hold this body");
  EXPECT_EQ(bytes, Buffer());
  Disk disk;
  EXPECT_EQ(writer_for(disk, {}).write(bytes, 1).error().message, "there is no part 1");
}

TEST(Writer, WritesABigEndianFileAsTheWitnessDoes) {
  const Wire records = samples(2, 1, Order::big);
  const Wire name = Wire(Order::big).str("host");
  Disk disk;
  Writer writer(disk.output(Layout::file), {.order = ByteOrder::big, .always_valid = false});
  add_event(writer, {.ids = {11}});
  must(writer.set_feature(FeatureId::hostname, string_feature("host", Order::big)));
  must(writer.write_through(as_bytes(records.bytes())));
  must(writer.finalize());
  EXPECT_EQ(disk.files["data"],
            Recording(Order::big).event({.ids = {11}}).feature(3, name).add(records).file());
}

TEST(Writer, EachCompressedRecordIsOneChecksummedFrameWithinMmapLen) {
  Wire zeros;
  for (int i = 0; i < 50; ++i) zeros.add(Wire().zeros(65520).record(9));
  const Wire largest = noise_records(5, 65528, 9);
  const Wire mixed = Wire(zeros).add(largest).add(noise_records(900, 208, 9)).add(samples(1));
  for (const RecordType type : {RecordType::compressed, RecordType::compressed2}) {
    for (const Wire& records : {samples(1), zeros, largest, mixed}) {
      const std::string file = written({.compression = {1, type}}, records);
      Parsed parsed = parse(file);
      const u64 mmap_len = witness::integer_at(parsed.features[27], 16, 4);
      EXPECT_EQ(mmap_len % 4096, 0);
      size_t total = 0;
      for (const Parsed::Frame& frame : parsed.frames) {
        EXPECT_EQ(RecordType{frame.record_type}, type);
        EXPECT_TRUE(frame.has_checksum);
        EXPECT_TRUE(frame.yield >= 1 && frame.yield <= mmap_len) << frame.yield;
        total += frame.yield;
      }
      EXPECT_EQ(total, records.size());
      EXPECT_TRUE(parsed.records == records.bytes());
      EXPECT_TRUE(gave(read_all(file), records.bytes()));
    }
  }
}

TEST(Writer, NoFlippedByteOfACompressedPayloadGoesUnnoticed) {
  const Wire records = samples(30).add(witness::finished_round()).add(samples(30, 31));
  const std::string file = written({.compression = kZstd}, records);
  size_t flips = 0;
  for (size_t at = parse(file).data_offset, seen = 0; seen < 3; ++seen) {
    const size_t end = at + witness::integer_at(file, at + 6, 2);
    for (at += 8; at < end; ++at) {
      for (const int mask : {1, 2, 4, 8, 16, 32, 64, 128, 255}) {
        std::string damaged = file;
        damaged[at] = static_cast<char>(damaged[at] ^ mask);
        const Reading reading = read_all(damaged);
        ASSERT_TRUE(!reading.faults.empty() || reading.records == records.bytes())
            << at << " " << mask;
        ++flips;
      }
    }
  }
  EXPECT_GT(flips, 1000);
}

TEST(Writer, KeepsATracepointOutOfTheAttrTableUntilItsFormatIsAFeature) {
  Buffer file;
  Writer writer([&](auto&) { return memory_sink(file); }, {.order = ByteOrder::little});
  must(writer.add_event({.type = EventType::tracepoint}, {7}));
  must(writer.set_feature(FeatureId::tracing_data, Buffer(8, 1)));
  for (const u64 table_size : {0, 144}) {
    must(table_size == 0 ? writer.flush() : writer.finalize());
    EXPECT_EQ(witness::integer_at(as_text(file), 32, 8), table_size);
    Reader reader = must(Reader::open(as_file(as_text(file))));
    while (reader.next() != nullptr) continue;
    EXPECT_EQ(reader.metadata().events.size(), 1U);
    EXPECT_TRUE(reader.metadata().has(FeatureId::tracing_data));
  }
}

}  // namespace
}  // namespace perfref::test
