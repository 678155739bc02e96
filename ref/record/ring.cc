#include "perfref/record/ring.h"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>

namespace perfref {
namespace {

std::atomic_ref<u64> counter_at(u8* place) {
  return std::atomic_ref(*reinterpret_cast<u64*>(place));
}

}  // namespace

size_t page_size() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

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

// Only a writable mapping makes the kernel respect the tail.
RingMemory::RingMemory(int event, size_t data_size) {
  const size_t size = page_size() + data_size;
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, event, 0);
  if (start != MAP_FAILED) start_ = {static_cast<u8*>(start), Unmap{size}};
}

void RingMemory::Unmap::operator()(u8* start) const { munmap(start, size); }

}  // namespace perfref
