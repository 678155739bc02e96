// What the tests know of perfref-workload.
#pragma once

#include <cstdint>

namespace perfref::workload {

// It works on memory at a fixed place, so that a test can name addresses in advance.
inline constexpr std::uintptr_t kArena = 0x30000000;

}  // namespace perfref::workload
