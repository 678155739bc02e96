// perf's syntax for events:
//
//   list    item, item ...
//   item    event  |  [NAME] { event, event ... } [:MODIFIERS]
//   event   what [/TERMS/] [:MODIFIERS]          The colon is optional after a slash.
//   what    NAME  |  PMU  |  SYSTEM:TRACEPOINT  |  mem:ADDRESS[/LENGTH][:ACCESS]
#pragma once

#include "perfref/record/event_names.h"

namespace perfref {

// The attrs say what to count, but not how to sample it. Throws a Failure.
std::vector<EventRequest> parse_events(std::string_view list, const EventSources& sources);

}  // namespace perfref
