// What the library asks of zstd and of the heap, and what it does when zstd fails.
#include "probes.h"
#include "witness_examples.h"
#include "witness_parser.h"
#include "writing.h"

namespace perfref::test {
namespace {

Wire several_rounds() {
  Wire records;
  for (u64 round = 0; round < 3; ++round) {
    records.add(samples(10, 1 + 10 * round)).add(witness::finished_round());
  }
  return records;
}

TEST(ZstdContexts, NoneIsMadeWithoutCompression) {
  const Probe probe;
  for (const Layout layout : {Layout::file, Layout::pipe}) {
    EXPECT_TRUE(
        gave(read_all(written({.layout = layout}, several_rounds())), several_rounds().bytes()));
  }
  EXPECT_EQ(probe.zstd_calls, 0);
  EXPECT_LT(probe.largest_allocation, 32 * kKiB) << "nor are their buffers";
}

TEST(ZstdContexts, NoneIsMadeUntilThereIsSomethingToCompress) {
  const Probe probe;
  const Wire marker = witness::finished_round();
  EXPECT_TRUE(gave(read_all(written({.compression = {1}}, marker)), marker.bytes()));
  EXPECT_EQ(probe.zstd_calls, 0);
}

TEST(ZstdContexts, OneServesAWholeRecording) {
  const Probe probe;
  const std::string file = written({.compression = {1}}, several_rounds());
  EXPECT_EQ(probe.compression_contexts, 1);
  EXPECT_EQ(probe.decompression_contexts, 0);
  EXPECT_TRUE(gave(read_all(file), several_rounds().bytes()));
  EXPECT_EQ(probe.compression_contexts, 1);
  EXPECT_EQ(probe.decompression_contexts, 1);
}

// Fails the first call to zstd, then the second, and so on until `work` makes no such call.
void fail_each_zstd_call(const std::function<void(const Probe&)>& work) {
  int call = 0;
  for (;; ++call) {
    SCOPED_TRACE("call " + std::to_string(call));
    Probe probe;
    probe.failing_zstd_call = call;
    work(probe);
    if (!probe.has_failed()) break;
  }
  EXPECT_GE(call, 4);
}

TEST(ZstdErrors, ReachTheWritersCallerAndNoRawBytesAreWritten) {
  const Wire records = several_rounds();
  fail_each_zstd_call([&](const Probe& probe) {
    Disk disk;
    const Status status = attempt([&] { write_recording(disk, {.compression = {1}}, records); });
    ASSERT_EQ(status.has_value(), !probe.has_failed());
    EXPECT_TRUE(status || status.error().rule == kSystemError);
    const witness::Parsed parsed = witness::parse(disk.files["data"]);
    EXPECT_TRUE(records.bytes().starts_with(parsed.records));
    // Each frame holds the samples of a round, and only its marker lies outside.
    EXPECT_EQ(parsed.records.size(), parsed.frames.size() * records.size() / 3);
  });
}

TEST(ZstdErrors, ReachTheReadersCaller) {
  const std::string file = written({.compression = {1}}, several_rounds());
  fail_each_zstd_call([&](const Probe& probe) {
    const Reading reading = read_all(file);
    EXPECT_EQ(reading.faults, probe.has_failed() ? Strings{"system"} : Strings());
  });
}

// Puts each of these at every offset, as a u32 and as a u64.
void with_every_claim(const std::string& bytes,
                      const std::function<void(const std::string&)>& use) {
  for (size_t at = 0; at + 4 <= bytes.size(); ++at) {
    for (const u64 claim : {u64{1} << 20, u64{1} << 27, u64{1} << 61, UINT64_MAX}) {
      const size_t width = claim >> 32 != 0 && at + 8 <= bytes.size() ? 8 : 4;
      use(witness::patched(bytes, at, width, claim));
    }
  }
}

TEST(Claims, InAContainerDoNotDriveMemory) {
  const Wire trace = Wire().u64(8).zeros(32).record(71).u64(0);
  const Wire tracing = Wire().u32(8).u32(0).record(66).u64(0);
  const Wire wide = Wire().u32(0).record(32777);
  const Recording recording = Recording()
                                  .event({.size = 64, .ids = {1}})
                                  .add(samples(1).add(trace).add(tracing).add(wide))
                                  .feature(7, Wire().u32(2).u32(2))
                                  .compression();
  for (const std::string& bytes : {recording.file(), recording.pipe()}) {
    const Probe probe;
    size_t refused = 0;
    with_every_claim(bytes, [&](const std::string& claiming) {
      refused += read_all(claiming).faults.empty() ? 0 : 1;
    });
    EXPECT_GT(refused, 100);
    EXPECT_LT(probe.largest_allocation, 256 * kKiB);
  }
}

TEST(Claims, InRecordsAndFeaturesDoNotDriveMemory) {
  const witness::Event described{.sample_type = (1 << 24) - 1, .read_format = 0x1f, .regs_user = 1};
  const Event event = make_event({.sample_type = described.sample_type,
                                  .read_format = described.read_format,
                                  .sample_regs_user = described.regs_user});
  const Context context{.order = ByteOrder::little,
                        .event = &event,
                        .cpus_available = UINT32_MAX,
                        .cpus_online = UINT32_MAX};
  std::vector<witness::Example> records = witness::kernel_record_examples(Order::little);
  std::ranges::copy(witness::user_record_examples(Order::little), std::back_inserter(records));
  records.push_back({"SAMPLE", 9, witness::sample_example(Order::little, described)});

  const Probe probe;
  size_t refused = 0;
  for (const witness::Example& example : records) {
    with_every_claim(example.body.record(example.type).bytes(), [&](const std::string& bytes) {
      Record record;
      refused += decode_record(as_bytes(bytes), record, context) ? 0 : 1;
    });
  }
  for (const witness::Example& example : witness::feature_examples(Order::little)) {
    with_every_claim(example.body.bytes(), [&](const std::string& bytes) {
      Feature feature{.id = FeatureId{example.type}};
      refused += decode_feature(as_bytes(bytes), feature, context) ? 0 : 1;
    });
  }
  EXPECT_GT(refused, 1000);
  EXPECT_LT(probe.largest_allocation, 256 * kKiB);
}

TEST(Limits, TheEventThatIsOneTooManyIsNamed) {
  const std::string one = Recording().event({.size = 64, .sample_type = 0, .flags = 0}).file();
  std::string file = one;
  for (u64 i = 0; i < limits::kEvents; ++i) file.append(one, 104);
  file = witness::patched(witness::patched(file, 32, 8, file.size() - 104), 40, 8, file.size());
  const Result<Reader> reader = Reader::open(as_file(file));
  ASSERT_FALSE(reader);
  EXPECT_EQ(reader.error().rule.id, "limit.exceeded");
  EXPECT_EQ(reader.error().place.subject, "attr 65536");
}

TEST(Claims, AHugeYieldIsReadInBoundedMemory) {
  const std::string record = Wire().zeros(65520).record(200).bytes();
  std::string content;
  for (int i = 0; i < 500; ++i) content += record;
  const std::string file =
      one_event().add(witness::compressed(81, witness::zstd_frame(content))).file();
  const Probe probe;
  Reader reader = must(Reader::open(as_file(file)));
  size_t count = 0;
  while (reader.next() != nullptr) ++count;
  EXPECT_EQ(count, 501);
  EXPECT_LT(probe.largest_allocation, 8 * kMiB);
}

}  // namespace
}  // namespace perfref::test
