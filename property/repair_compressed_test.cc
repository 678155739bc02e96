// Damage to compressed records, and exactly what repair makes of it.
#include "repairing.h"

namespace perfref::test::repairing {
namespace {

TEST(Repair, RebuildsWhatPerfNeedsToDecompress) {
  const std::string records =
      wrapped(zstd_flushes({run(0, 9).substr(0, 50), run(0, 9).substr(50)}), 83);
  const Outcome outcome =
      repaired(killed(Recording().event({.size = 144}).add(Wire().raw(records)).file()));
  EXPECT_TRUE(outcome.has_records(run(0, 9)));
  EXPECT_TRUE(outcome.lossless());
  EXPECT_TRUE(outcome.says("rebuilt feature COMPRESSED"));
  EXPECT_TRUE(must(check(generator::input_of(outcome.files()))).count(Severity::warning) == 0);
  EXPECT_EQ(outcome.reader().metadata().events[0].attr.size, 128);
}

TEST(Repair, RewrapsTheChunksThatPerfCannotRead) {
  const std::string open = zstd_flushes({run(0, 4)}).front();
  const Outcome outcome = repaired(compressed_file({open.substr(0, 8), open.substr(8)}));
  EXPECT_TRUE(outcome.has_records(run(0, 4)));
  EXPECT_TRUE(outcome.says("rebuilt the compressed records"));
  EXPECT_EQ(read_all(generator::input_of(outcome.files())).yields, std::vector<u64>{4 * kSample});
}

TEST(Repair, ReadsTheWholeBlocksOfALostTail) {
  const Strings chunks = zstd_flushes({run(0, 4), run(4, 8) + "\t", run(8, 99)});
  const std::string last = chunks[1] + chunks[2];
  const Outcome lost = repaired(compressed_file({chunks[0], last.substr(0, last.size() - 5)}));
  EXPECT_TRUE(lost.has_records(run(0, 8)));
  EXPECT_TRUE(lost.says("dropped 1 zstd block cut short"));
  for (const u32 type : {81, 83}) {
    const std::string file = killed(file_of(wrapped({chunks[0], last}, type)));
    EXPECT_TRUE(repaired(file.substr(0, file.size() - 13)).has_records(run(0, 8))) << type;
  }
}

TEST(Repair, SeparatesJoinedStreams) {
  const Strings one = zstd_flushes({run(0, 4), run(4, 8)});
  const Strings other = zstd_flushes({run(8, 12), run(12, 16)});
  const Outcome outcome = repaired(compressed_file({one[0], one[1], other[0], other[1]}));
  EXPECT_TRUE(outcome.has_records(run(0, 16)));
  EXPECT_TRUE(outcome.lossless());
}

TEST(Repair, SeparatesStreamsThatWereJoinedInTurns) {
  const auto stream_of = [](size_t count, unsigned seed) {
    Strings records;
    for (unsigned i = 0; i < count; ++i) {
      const Wire own = Wire().u32(60004).raw(noise(60004, seed + i));
      const Wire shared = Wire().u32(1004).raw(noise(1004, seed));
      records.push_back(own.record(9).add(shared.record(9)).bytes());
    }
    return std::pair(records, zstd_flushes(records));
  };
  const std::array streams{stream_of(75, 100), stream_of(2, 200), stream_of(38, 300)};
  std::string expected;
  std::string joined;
  for (std::array<size_t, 3> next{}; next[0] < 75;) {
    for (size_t i = 0; i < streams.size(); ++i) {
      const auto& [records, chunks] = streams.at(i);
      const size_t full = joined.size() + 2 * kMiB;
      for (size_t& at = next.at(i); at < chunks.size() && joined.size() < full; ++at) {
        expected += records[at];
        joined += compressed(83, chunks[at]).bytes();
      }
    }
  }
  const Outcome outcome =
      repaired(Recording().event({.sample_type = witness::kRaw}).add(Wire().raw(joined)).pipe());
  EXPECT_TRUE(outcome.has_records(expected));
  EXPECT_TRUE(outcome.lossless());
}

TEST(Repair, GivesAKilledTracepointAFormat) {
  const Outcome outcome =
      repaired(killed(Recording().event({.type = 2, .config = 9}).add(samples(2)).file()));
  EXPECT_NE(outcome.feature(1).find("ID: 9"), std::string::npos);
}

TEST(Repair, PassesNothingOfAFrameThatFailsItsChecksum) {
  const std::string frame = zstd_frame(run(4, 3000));
  const std::string bad = patched(frame, frame.size() - 4, 4, 0);
  const std::string before = zstd_frame(run(0, 4));
  const std::string after = zstd_frame(run(3000, 3004));
  const std::string most = bad.substr(0, bad.size() - 2);
  for (const Strings& chunks :
       {Strings{before, bad, after}, Strings{before + bad, after},
        Strings{before, most, bad.substr(most.size()) + after}, Strings{before, most, after}}) {
    const Outcome outcome = repaired(compressed_file(chunks));
    EXPECT_TRUE(outcome.says("dropped 1 zstd frame with a checksum"));
    EXPECT_TRUE(outcome.has_records(run(0, 4) + run(3000, 3004)));
  }
}

TEST(Repair, GivesOnlyTrueRecordsWhateverByteOfAFrameIsFlipped) {
  const std::string frame = zstd_frame(run(4, 8));
  for (size_t i = 0; i < frame.size(); ++i) {
    const std::string bad = patched(frame, i, 1, integer_at(frame, i, 1) ^ 0x21);
    const Outcome outcome =
        repaired(compressed_file({zstd_frame(run(0, 4)), bad, zstd_frame(run(8, 12))}));
    ASSERT_TRUE(outcome.has_records(outcome.lossless() ? run(0, 12) : run(0, 4) + run(8, 12))) << i;
  }
}

TEST(Repair, ResumesWithinAFrameThatStartsInARecord) {
  const std::string all = run(0, 12);
  const Outcome outcome = repaired(
      compressed_file({zstd_frame(all.substr(0, 70)), noise(40), zstd_frame(all.substr(140))}));
  EXPECT_TRUE(outcome.has_records(run(0, 2) + run(5, 12)));
}

TEST(Repair, GivesUpAStreamWithoutChecksumOnceItIsDamaged) {
  const Strings chunks = zstd_flushes({run(0, 4), run(4, 8), run(8, 12), run(12, 16)});
  const std::string good = wrapped({chunks[0]});
  const std::string rest = wrapped({chunks[2], chunks[3]});
  const std::string second = wrapped({chunks[1]});
  for (const std::string& damaged :
       {std::string(second.size(), '\0'), patched(second, 0, 1, 91), patched(second, 8, 1, 0xff)}) {
    const Outcome outcome =
        repaired(killed(file_of(std::string(good).append(damaged).append(rest))));
    EXPECT_EQ(outcome.ledger().samples, 4);
    EXPECT_TRUE(outcome.says("in the rest of a damaged zstd frame"));
  }
  const std::string astray = run(0, 4) + noise(24) + run(4, 8);
  EXPECT_TRUE(repaired(killed(compressed_file(zstd_flushes({astray})))).has_records(run(0, 4)));
  EXPECT_TRUE(repaired(killed(compressed_file({zstd_frame(astray)}))).has_records(run(0, 8)));
  EXPECT_TRUE(
      repaired(file_of(good + std::string(8, '\0') + second + rest)).has_records(run(0, 16)));
}

TEST(Repair, SaysWhatAChecksumNeverCovered) {
  const std::string open = zstd_flushes({run(0, 4)}).front();
  const Outcome outcome =
      repaired(compressed_file({patched(open, 4, 1, integer_at(open, 4, 1) | 4)}));
  EXPECT_TRUE(outcome.has_records(run(0, 4)));
  EXPECT_TRUE(outcome.says("remains the records of a zstd frame that ends before its checksum"));
}

TEST(Repair, DerivesTheSizesOfACompressedRecord) {
  const Strings chunks = zstd_flushes({run(0, 40), run(40, 80), run(80, 90), run(90, 99)});
  for (const u32 type : {81, 83}) {
    const size_t second = wrapped({chunks[0]}, type).size();
    for (const size_t field : {kSizeAt, size_t{type == 83 ? 8U : 6U}}) {
      for (const u64 size : {0, 24, 60000}) {
        const Outcome outcome =
            repaired(killed(file_of(patched(wrapped(chunks, type), second + field, 2, size))));
        EXPECT_TRUE(outcome.has_records(run(0, 99))) << type << " " << field << " " << size;
        EXPECT_TRUE(outcome.lossless());
      }
    }
  }
}

TEST(Repair, UnwrapsASizeThatWrappedRound) {
  const std::string records = noise_records(3, 30000).bytes();
  const std::string frame = zstd_frame(records);
  const Wire wrapper = Wire().u32(81).u16(0).u16((frame.size() + 8) % 65536).raw(frame);
  EXPECT_TRUE(repaired(file_of(wrapper.bytes() + run(0, 2))).has_records(records + run(0, 2)));
}

}  // namespace
}  // namespace perfref::test::repairing
