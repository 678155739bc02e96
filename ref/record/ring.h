// The buffer that the kernel writes one CPU's records to.
#pragma once

#include <memory>

#include "perfref/base/bytes.h"

namespace perfref {

size_t page_size();

// Reads a ring in any memory: a control page, then data whose size is a power of two.
class Ring {
 public:
  // In the control page. Both count bytes since the start, and only grow.
  static constexpr size_t kHeadOffset = 1024;
  static constexpr size_t kTailOffset = 1032;

  Ring(std::span<u8> memory, size_t control_size)
      : control_(memory.data()), data_(memory.subspan(control_size)) {}

  [[nodiscard]] size_t capacity() const { return data_.size(); }
  [[nodiscard]] size_t waiting() const;

  // Replaces `records` with all that are waiting, and gives their room back to the kernel.
  void take(Buffer& records);

 private:
  u8* control_;
  Bytes data_;
};

// Owns the mapping of an event's ring.
class RingMemory {
 public:
  RingMemory() = default;
  RingMemory(int event, size_t data_size);  // False if it fails, with the reason in errno.

  explicit operator bool() const { return start_ != nullptr; }
  [[nodiscard]] Ring ring() const {
    return {{start_.get(), start_.get_deleter().size}, page_size()};
  }

 private:
  struct Unmap {
    size_t size;
    void operator()(u8* start) const;
  };

  std::unique_ptr<u8, Unmap> start_{nullptr, Unmap{0}};
};

}  // namespace perfref
