#include "perfref/record/ring.h"

#include <atomic>

namespace perfref {
namespace {

std::atomic_ref<u64> counter_at(u8* place) {
  return std::atomic_ref(*reinterpret_cast<u64*>(place));
}

}  // namespace

// Acquiring the head makes the bytes before it visible.
size_t Ring::waiting() const {
  const u64 head = counter_at(control_ + kHeadOffset).load(std::memory_order_acquire);
  const u64 tail = counter_at(control_ + kTailOffset).load(std::memory_order_relaxed);
  return static_cast<size_t>(head - tail);
}

// Releasing the tail keeps the kernel off the bytes until they have been copied.
void Ring::take(Buffer& records) {
  const size_t size = waiting();
  const std::atomic_ref<u64> tail = counter_at(control_ + kTailOffset);
  const u64 start = tail.load(std::memory_order_relaxed);
  records.clear();
  append(records, at_most(data_.subspan(static_cast<size_t>(start % capacity())), size));
  append(records, at_most(data_, size - records.size()));
  tail.store(start + size, std::memory_order_release);
}

}  // namespace perfref
