#pragma once

#include "perfref/format/feature.h"
#include "perfref/record/event_set.h"

namespace perfref {

// The features that describe the open events: names, groups, formats, branches and the clock.
std::vector<Feature> event_features(const EventSet& events, const RecordOptions& options,
                                    const Path& tracefs);

}  // namespace perfref
