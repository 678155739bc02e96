// The account of what did not fit in the rings.
#pragma once

#include "perfref/record/event_set.h"
#include "perfref/record/tally.h"

namespace perfref {

struct Losses {
  u64 samples = 0;
  u64 others = 0;
};

// The kernel writes a LOST record only ahead of a later record, and does not say what was lost.
// This adds the records that complete the account: LOST_SAMPLES then add up to the samples that
// are missing, and LOST to all records that are. Throws a Failure.
Losses declare_losses(EventSet& events, const std::vector<Tally>& rings,
                      const std::function<void(size_t ring, Bytes record)>& write);

}  // namespace perfref
