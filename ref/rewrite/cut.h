// Cuts a recording down to some of its samples, and the records that give them their meaning.
#pragma once

#include <set>

#include "perfref/file/reader.h"
#include "perfref/rewrite/stage.h"

namespace perfref {

// A sample stays if it meets every condition. An empty one is met by all.
struct Selection {
  struct Times {
    u64 first = 0;
    u64 last = UINT64_MAX;
  };

  std::optional<Times> times;
  std::vector<std::string> events;  // Names, with or without modifiers, or positions from 0.
  std::set<i32> cpus;
  std::set<i32> pids;

  [[nodiscard]] bool is_all() const {
    return !times && events.empty() && cpus.empty() && pids.empty();
  }
};

// The processes with their ancestors, whose names and mappings they inherit. Reads to the end.
std::set<i32> lineage_of(const std::set<i32>& pids, Reader& reader);

// Without a lineage, it keeps the names and mappings of every process.
std::unique_ptr<Stage> cut_stage(Selection selection, std::optional<std::set<i32>> lineage);

}  // namespace perfref
