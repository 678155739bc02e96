#include "perfref/record/ring.h"

#include <atomic>
#include <thread>

#include "expect_always.h"
#include "perfref/file/census.h"
#include "support.h"

namespace perfref {
namespace {

constexpr size_t kControlSize = 4096;
constexpr size_t kCapacity = 256;

// Plays the kernel's part. Each byte follows from its place in the stream.
class Producer {
 public:
  explicit Producer(u64 start) {
    head() = start;
    tail() = start;
  }

  static u8 byte_at(u64 position) { return static_cast<u8>(position % 251); }

  static Buffer stream(u64 start, size_t size) {
    Buffer bytes(size);
    std::ranges::generate(bytes, [&] { return byte_at(start++); });
    return bytes;
  }

  bool produce(size_t size) { return produce(stream(head(), size)); }

  bool produce(Bytes bytes) {
    u64 at = head();
    if (at + bytes.size() - tail() > kCapacity) return false;
    for (const u8 byte : bytes) memory()[kControlSize + at++ % kCapacity] = byte;
    head() = at;
    return true;
  }

  std::span<u8> memory() { return {reinterpret_cast<u8*>(words_.data()), words_.size() * 8}; }
  std::atomic_ref<u64> head() { return std::atomic_ref(words_[1024 / 8]); }
  std::atomic_ref<u64> tail() { return std::atomic_ref(words_[1032 / 8]); }

 private:
  std::vector<u64> words_ = std::vector<u64>((kControlSize + kCapacity) / 8);
};

TEST(Ring, TakesEverySizeAtEveryWrapPosition) {
  for (const u64 lap : {u64{0}, u64{1} << 32, UINT64_MAX - kCapacity + 1}) {
    for (u64 offset = 0; offset < kCapacity; ++offset) {
      for (size_t size = 0; size <= kCapacity; size += 8) {
        Producer producer(lap + offset);
        ASSERT_TRUE(producer.produce(size));
        Ring ring(producer.memory(), kControlSize);
        ASSERT_EQ(ring.waiting(), size);
        Buffer taken = {1, 2, 3};
        ring.take(taken);
        ASSERT_EQ(taken, Producer::stream(lap + offset, size)) << offset;
        ASSERT_EQ(producer.tail().load(), producer.head().load());
      }
    }
  }
}

TEST(Ring, LosesNothingToAProducerThatRunsAlongside) {
  constexpr size_t kRecord = 24;
  constexpr size_t kRecords = 2000;
  Producer producer(0);
  const std::jthread kernel([&] {
    for (size_t record = 0; record < kRecords; ++record) {
      while (!producer.produce(kRecord)) std::this_thread::yield();
    }
  });
  Ring ring(producer.memory(), kControlSize);
  Buffer all;
  for (Buffer taken; all.size() < kRecord * kRecords; std::this_thread::yield()) {
    ring.take(taken);
    append(all, taken);
  }
  EXPECT_EQ(all, Producer::stream(0, kRecord * kRecords));
}

Buffer record_of(RecordType type, std::vector<u64> words) {
  Buffer bytes(8 + 8 * words.size());
  store(bytes.data(), type, ByteOrder::little);
  store(&bytes[6], static_cast<u16>(bytes.size()), ByteOrder::little);
  for (size_t i = 0; i < words.size(); ++i) store(&bytes[8 + 8 * i], words[i], ByteOrder::little);
  return bytes;
}

// The kernel drops what does not fit, and says how much before the next record that does.
TEST(Ring, WhatIsTakenAndWhatIsDeclaredLostAddUpToWhatHappened) {
  u64 lost_in_all = 0;
  test::expect_always([&] {
    Producer kernel(8 * *rc::gen::arbitrary<u64>());
    Ring ring(kernel.memory(), kControlSize);
    Buffer written;
    Buffer taken;
    u64 events = 0;
    u64 undeclared = 0;
    const auto happen = [&](size_t words) {
      Buffer bytes = undeclared == 0 ? Buffer() : record_of(RecordType::lost, {0, undeclared});
      append(bytes, record_of(RecordType::sample, std::vector<u64>(words, ++events)));
      const bool fits = kernel.produce(bytes);
      if (fits) append(written, bytes);
      undeclared = fits ? 0 : undeclared + 1;
    };
    const auto drain = [&] {
      Buffer batch;
      ring.take(batch);
      append(taken, batch);
    };
    for (const u8 step : *rc::gen::arbitrary<Buffer>()) step % 4 == 0 ? drain() : happen(step % 16);
    drain();
    happen(1);
    drain();
    RC_ASSERT(taken == written);

    const std::string file = test::Recording()
                                 .event({.sample_type = 0, .flags = 0})
                                 .add(test::Wire().chars(as_text(taken), taken.size()))
                                 .file();
    Reader reader = must(Reader::open(test::as_file(file)));
    Census census(reader.metadata());
    while (const RawRecord* record = reader.next()) census.count(*record);
    RC_ASSERT(census.samples() + census.lost() == events);
    lost_in_all += census.lost();
  });
  EXPECT_GT(lost_in_all, 100U);
}

}  // namespace
}  // namespace perfref
