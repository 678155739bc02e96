#include "perfref/base/mapping.h"

#include <unistd.h>

namespace perfref {

size_t page_size() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

Mapping::Mapping(int file, u64 offset, size_t size, int protection) {
  void* start = mmap(nullptr, size, protection, MAP_SHARED, file, static_cast<off_t>(offset));
  if (start != MAP_FAILED) start_ = {static_cast<u8*>(start), Unmap{size}};
}

Mapping::Mapping(size_t size) {
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  start_ = {static_cast<u8*>(start), Unmap{size}};
  madvise(start, size, MADV_HUGEPAGE);
}

// A fault brings in its neighbours too, which is cheaper than MAP_POPULATE.
void Mapping::touch() const {
  constexpr size_t kFaultAround = 64 * kKiB;
  const volatile u8* start = start_.get();
  for (size_t end = bytes().size(); start != nullptr && end != 0;
       end -= std::min(end, kFaultAround)) {
    std::ignore = u8{start[end - 1]};
  }
}

}  // namespace perfref
