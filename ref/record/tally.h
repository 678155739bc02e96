#pragma once

#include "perfref/format/event.h"

namespace perfref {

// What came out of a ring.
struct Tally {
  u64 samples = 0;
  u64 lost = 0;  // Records of any type, by the LOST records.
  u64 throttlings = 0;
  u64 first_time = UINT64_MAX;
  u64 last_time = 0;
  u64 bytes = 0;
  u64 stored_bytes = 0;  // The same, after compression.

  // All events of a plan have their time in the same place. Throws a Failure.
  void count(Bytes records, const Event& any_event);
  void add(const Tally& other);
};

}  // namespace perfref
