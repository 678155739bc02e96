// Reading compressed records, in every shape that a producer may give them.
#include "probes.h"
#include "support.h"

namespace perfref::test {
namespace {

using witness::zstd_flushes;
using witness::zstd_frame;

constexpr size_t kMmapLen = 528384;
constexpr size_t kRoom = 65512;  // In a record of either type.

Strings cut_every(const std::string& bytes, size_t size) {
  Strings pieces;
  for (size_t at = 0; at < bytes.size(); at += size) pieces.push_back(bytes.substr(at, size));
  return pieces;
}

std::string concatenated(const Strings& pieces) {
  std::string all;
  for (const std::string& piece : pieces) all += piece;
  return all;
}

struct Shape {
  u32 type;
  bool ended;  // A frame for each piece, or else one that is flushed and never ended.

  friend std::ostream& operator<<(std::ostream& out, Shape shape) {
    return out << shape.type << (shape.ended ? "Ended" : "NeverEnded");
  }
};

class Compressed : public testing::TestWithParam<Shape> {
 protected:
  static Strings compress(Strings pieces) {
    if (!GetParam().ended) return zstd_flushes(pieces);
    for (std::string& piece : pieces) piece = zstd_frame(piece);
    return pieces;
  }

  static Wire wrap(const Strings& chunks, Order order = Order::little) {
    Wire all(order);
    for (const std::string& chunk : chunks)
      all.add(witness::compressed(GetParam().type, chunk, order));
    return all;
  }

  static std::string file_of(const Strings& chunks) {
    return one_event().compression().add(wrap(chunks)).file();
  }

  // Several megabytes, some of which compress well and some not at all.
  static std::string large_content() {
    const Strings noise = cut_every(noise_records(60, 50001).bytes(), 50001);
    const std::string dull = concatenated(Strings(8, Wire().zeros(40000).record(200).bytes()));
    std::string content;
    for (const std::string& record : noise) content += record + dull;
    return content;
  }

  static Strings large_chunks(const std::string& content) {
    return cut_every(concatenated(compress(cut_every(content, 100003))), kRoom);
  }
};

INSTANTIATE_TEST_SUITE_P(Type, Compressed,
                         testing::Values(Shape{81, true}, Shape{81, false}, Shape{83, true},
                                         Shape{83, false}),
                         testing::PrintToStringParamName());

TEST_P(Compressed, InFilesAndPipesOfEitherByteOrder) {
  for (const Order order : kOrders) {
    const std::string content = samples(20, 1, order).bytes();
    const Recording recording =
        one_event(order).compression().add(wrap(compress(cut_every(content, 160)), order));
    EXPECT_TRUE(gave(read_all(recording.file()), content));
    const std::string pipe = recording.pipe();
    for (const size_t size : {1, 7, 64, 1000}) {
      EXPECT_TRUE(gave(read_all(as_pipe(pipe, size)), content));
    }
  }
}

// simpleperf's files have no such feature.
TEST_P(Compressed, WithoutTheCompressedFeature) {
  const std::string content = samples(3).bytes();
  EXPECT_TRUE(gave(read_all(one_event().add(wrap(compress({content}))).file()), content));
}

// The record that is split takes its place when its last byte arrives.
TEST_P(Compressed, ARecordIsSplitAtEveryByteWithPlainRecordsBetween) {
  const std::string content = samples(3).bytes();
  const Wire plain = samples(1, 99).add(witness::finished_round());
  for (size_t at = 1; at < content.size(); ++at) {
    const Strings halves = compress({content.substr(0, at), content.substr(at)});
    const std::string file =
        one_event().compression().add(wrap({halves[0]})).add(plain).add(wrap({halves[1]})).file();
    ASSERT_TRUE(gave(read_all(file), std::string(content).insert(at / 32 * 32, plain.bytes())))
        << at;
  }
}

TEST_P(Compressed, ARecordSpansAnyNumberOfThem) {
  const std::string content = samples(1).add(noise_records(1, 90)).add(samples(1)).bytes();
  for (size_t size = 1; size <= content.size(); ++size) {
    ASSERT_TRUE(gave(read_all(file_of(compress(cut_every(content, size)))), content)) << size;
  }
}

TEST_P(Compressed, TheZstdStreamIsCutAtEveryByte) {
  const std::string content = samples(12).bytes();
  const std::string stream = concatenated(compress(cut_every(content, 150)));
  for (size_t size = 1; size <= stream.size(); ++size) {
    ASSERT_TRUE(gave(read_all(file_of(cut_every(stream, size))), content)) << size;
  }
}

TEST_P(Compressed, OneMayYieldNothing) {
  const std::string content = samples(2).bytes();
  const std::string skippable = Wire().u32(0x184d2a50).u32(4).raw("skip").bytes();
  const std::string stream = compress({content}).front();
  const Reading reading =
      read_all(file_of({"", zstd_frame(""), skippable, stream.substr(0, 5), "", stream.substr(5)}));
  EXPECT_TRUE(gave(reading, content));
  EXPECT_EQ(reading.yields, (std::vector<u64>{0, 0, 0, 0, 0, 64}));
}

// perf decompressed into mmap_len bytes that also had to hold the part carried over from the record
// before. Rings were first that full on machines with more than 48 cores.
TEST_P(Compressed, MoreThan48CoresAFullMmapLenFollowsACarriedTail) {
  const Wire largest = Wire().zeros(65520).record(200);
  const std::string content = concatenated(Strings(20, largest.bytes()));
  for (const size_t carried : {size_t{1}, size_t{8}, largest.size() - 1}) {
    const Reading reading = read_all(file_of(compress(
        {content.substr(0, carried), content.substr(carried, kMmapLen),
         content.substr(carried + kMmapLen, kMmapLen), content.substr(carried + 2 * kMmapLen)})));
    EXPECT_TRUE(gave(reading, content));
    EXPECT_EQ(reading.yields.at(1), kMmapLen);
  }
}

// The last byte of input is used up long before the last byte of output appears.
TEST_P(Compressed, NothingIsLostWhenOutputFillsABufferExactly) {
  const std::string record = Wire().zeros(32760).record(200).bytes();
  for (const size_t count : {31, 32, 33, 64, 200}) {
    const std::string content = concatenated(Strings(count, record));
    EXPECT_TRUE(gave(read_all(file_of(compress({content}))), content)) << count;
  }
}

TEST_P(Compressed, ALargeRecordingUsesASecondThread) {
  const std::string content = large_content();
  const std::string file = file_of(large_chunks(content));
  const Probe probe;
  EXPECT_TRUE(gave(read_all(file), content));
  EXPECT_TRUE(probe.decompressed_on_another_thread);
}

TEST_P(Compressed, AReaderMayBeDroppedWhileItsThreadIsAhead) {
  const std::string file = file_of(large_chunks(large_content()));
  const Probe probe;
  Reader reader = must(Reader::open(as_file(file)));
  while (!probe.decompressed_on_another_thread) ASSERT_NE(reader.next(), nullptr);
  EXPECT_TRUE(reader.status());
}

TEST_P(Compressed, EachFileOfADirectoryIsAStreamOfItsOwn) {
  const ScratchDirectory scratch;
  const std::string first = samples(5).bytes();
  const std::string second = samples(7, 100).bytes();
  one_event().compression().directory(
      scratch / "d", {wrap(compress(cut_every(first, 50))), wrap(compress(cut_every(second, 50)))});
  EXPECT_TRUE(gave(read_all(open_input(scratch / "d")), first + second));
}

// Only a stream that stops where a flush stopped, at the end of a record, can pass for whole.
TEST_P(Compressed, AStreamThatStopsEarlyIsNoticed) {
  const std::string content = samples(6).bytes();
  const Strings chunks = compress({content.substr(0, 50), content.substr(50)});
  const std::string stream = concatenated(chunks);
  constexpr size_t kFrameHeader = 6;
  for (size_t size = 1; size < stream.size(); ++size) {
    if (!GetParam().ended && size == kFrameHeader) continue;
    const Reading reading = read_all(file_of({stream.substr(0, size)}));
    ASSERT_EQ(reading.faults.size(), 1) << size;
    ASSERT_TRUE(content.starts_with(reading.records)) << size;
  }
}

TEST(CompressedFrames, ReadingGoesOnAfterADamagedFrame) {
  std::string damaged = zstd_frame(samples(2, 10).bytes());
  damaged.back() ^= 1;
  Recording recording = one_event().compression();
  for (const std::string& frame :
       {zstd_frame(samples(2).bytes()), damaged, zstd_frame(samples(2, 20).bytes())}) {
    recording.add(witness::compressed(81, frame));
  }
  EXPECT_TRUE(gave(read_all(recording.file()), samples(2).add(samples(2, 20)).bytes(),
                   {"compressed.checksum"}));
}

// Each frame holds one record. A damaged one may be first or last of its batch, or of the file.
TEST(CompressedFrames, ManyAreDecompressedSideBySideAndComeInOrder) {
  constexpr size_t kFrames = 48;
  for (const size_t damaged : {size_t{0}, size_t{8}, size_t{9}, kFrames - 1, kFrames}) {
    Recording recording = one_event().compression();
    std::string kept;
    for (size_t i = 0; i < kFrames; ++i) {
      const Wire record = Wire().raw(witness::noise(4000, i)).zeros(56000).record(200);
      std::string frame = zstd_frame(record.bytes());
      if (i == damaged) frame.back() ^= 1;
      if (i != damaged) kept += record.bytes();
      recording.add(witness::compressed(81, frame));
    }
    const Probe probe;
    EXPECT_TRUE(gave(read_all(recording.file()), kept,
                     damaged < kFrames ? Strings{"compressed.checksum"} : Strings()));
    EXPECT_GT(probe.decompression_contexts, 2);
  }
}

TEST(Compressed, AFrameThatStopsShortOfItsDeclaredSizeIsCut) {
  // A frame header with a content size of 64, and one raw block that is not the last.
  const std::string frame =
      std::string("\x28\xb5\x2f\xfd\x20\x40\x00\x01\x00", 9) + samples(1).bytes();
  const std::string file = one_event().add(witness::compressed(81, frame)).file();
  EXPECT_TRUE(gave(read_all(file), samples(1).bytes(), {"compressed.cut-block"}));
}

TEST(Compressed, GigabytesThatAreNotRecordsAreNotAllDecompressed) {
  Wire zeros = Wire().u32(0xfd2fb528).u8(0).u8(0x50);
  for (int block = 0; block < 16000; ++block) zeros.integer(3, 128 * kKiB << 3 | 2).u8(0);
  const std::string file =
      one_event().add(witness::compressed(81, zeros.bytes())).add(samples(1)).file();
  EXPECT_TRUE(gave(read_all(file), "", {"record.size"}));
}

}  // namespace
}  // namespace perfref::test
