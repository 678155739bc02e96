// The buffer that the kernel writes one CPU's records to.
#pragma once

#include "perfref/base/mapping.h"

namespace perfref {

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

}  // namespace perfref
