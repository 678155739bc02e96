#include "perfref/record/ring.h"

#include <gtest/gtest.h>

#include <atomic>
#include <thread>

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

  bool produce(size_t size) {
    const u64 start = head();
    if (start + size - tail() > kCapacity) return false;
    for (u64 at = start; at != start + size; ++at)
      memory()[kControlSize + at % kCapacity] = byte_at(at);
    head() = start + size;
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

}  // namespace
}  // namespace perfref
