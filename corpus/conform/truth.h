// Holds a recording against the notes that the workload kept of what it did.
#pragma once

#include <map>

#include "corpus/conform/scenarios.h"
#include "perfref/base/descriptor.h"

namespace perfref::conform {

// The first fault of each kind, by kind.
using Faults = std::map<std::string, std::string>;

// Adds to the faults, and returns how many samples the recording has. Throws a Failure if it cannot
// be opened.
u64 hold_against_truth(const Path& recording, const Path& notes, const Scenario& scenario,
                       Faults& faults);

}  // namespace perfref::conform
