// Decides which events and features a repaired recording has.
#pragma once

#include "perfref/rewrite/repair_outline.h"

namespace perfref {

// Afterwards the validator finds no error in them, and attrs are no longer than every perf reads
// unless a field in use needs it. Throws a Failure if samples could not be told apart or decoded.
void settle(Outline& outline, bool damaged, Ledger& ledger);

}  // namespace perfref
