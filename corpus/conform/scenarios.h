// What the recorder suite asks of a recorder.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "perfref/base/bytes.h"

namespace perfref::conform {

// Beside pipe, directory and zstd, which readers have too.
inline constexpr auto kRecorderCapabilities =
    std::to_array<std::string_view>({"callchains", "stack-dumps", "breakpoints"});

enum class Ending : u8 { by_itself, after_stall, sigint, sigterm, sigkill, size_limit };

struct Scenario {
  std::string_view id;
  std::string_view reason;
  std::string_view mode;  // Of perfref-workload.
  u64 amount = 0;
  std::string_view flags;  // perf's. Unless they name an event, each page fault is a sample.
  std::string_view needs;
  Ending ending = Ending::by_itself;
  bool may_overflow = false;  // The ring may fill, so samples may be missing if that is declared.
  u64 samples = 0;            // In the arena, for each event, unless there is one for each page.
  u64 events = 1;
  int tries = 1;  // Some faults depend on how the samples fall into flushes.

  [[nodiscard]] bool is_cut_short() const {
    return ending == Ending::sigkill || ending == Ending::size_limit;
  }
};

std::span<const Scenario> scenarios();

}  // namespace perfref::conform
