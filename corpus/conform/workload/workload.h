// What is known of perfref-workload: in advance, and from the notes that it keeps.
#pragma once

#include <cstdint>

namespace perfref::workload {

// It works on memory at a fixed place, so that a test can name addresses in advance.
inline constexpr std::uintptr_t kArena = 0x30000000;
inline constexpr std::uintptr_t kArenaRoom = 0x10000000;

// `mappings` maps page I of the program's own file at kMappings + I * kMappingStride.
inline constexpr std::uintptr_t kMappings = kArena + kArenaRoom;
inline constexpr std::uintptr_t kMappingStride = 0x100000;

// While a noisy mode touches page I, its stack holds the word kStamp + I.
inline constexpr std::uint64_t kStamp = 0x5741'4c4b'0000'0000;

inline constexpr const char* kChildName = "short-lived";

// Appended to the file of notes just before a task touches some pages of the arena, in order.
struct Note {
  std::int64_t pid = 0;
  std::int64_t tid = 0;
  std::int64_t cpu = -1;  // Unless the task is pinned.
  std::uint64_t first_page = 0;
  std::uint64_t pages = 0;
  std::uint64_t code = 0;    // The start of the small function that touches them.
  std::uint64_t caller = 0;  // A return address on the stack meanwhile.
};

}  // namespace perfref::workload
