#pragma once

#include "perfref/format/feature.h"
#include "perfref/record/event_names.h"

namespace perfref {

// The features that describe this machine. One that the system gives no facts for is left out.
std::vector<Feature> host_features(const EventSources& sources);

}  // namespace perfref
