#pragma once

#include <sys/mman.h>

#include <memory>

#include "perfref/base/bytes.h"

namespace perfref {

size_t page_size();

// Owns a mapping: a shared one of a file, or one of fresh memory.
class Mapping {
 public:
  Mapping() = default;
  // False if it fails, with the reason in errno.
  Mapping(int file, u64 offset, size_t size, int protection);
  // In huge pages where the kernel has them, which saves most of the cost of first use.
  explicit Mapping(size_t size);

  // Makes the kernel map the pages now, from the last to the first.
  void touch() const;

  explicit operator bool() const { return start_ != nullptr; }
  [[nodiscard]] std::span<u8> bytes() const { return {start_.get(), start_.get_deleter().size}; }

 private:
  struct Unmap {
    size_t size;
    void operator()(u8* start) const { munmap(start, size); }
  };

  std::unique_ptr<u8, Unmap> start_{nullptr, Unmap{0}};
};

}  // namespace perfref
