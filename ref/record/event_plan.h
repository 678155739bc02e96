// From options to attrs.
#pragma once

#include "perfref/record/event_names.h"
#include "perfref/record/options.h"

namespace perfref {

struct EventPlan {
  // The last one reports tasks and their mappings, and is on every CPU that any other is on. With
  // an event of their own, those records are not counted among the samples that were lost.
  std::vector<EventRequest> events;

  // If so, the recording shows the last event as a part of the first, which is what readers expect.
  bool hides_tracker = false;
};

// Throws a Failure for options that make no sense.
EventPlan plan_events(const RecordOptions& options, const EventSources& sources = {},
                      const CpuList& online = online_cpus());

}  // namespace perfref
