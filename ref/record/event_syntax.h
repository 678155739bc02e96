#pragma once

#include "perfref/format/event.h"

namespace perfref {

// Parses a list such as "cpu-clock:u,mem:0x1000/8:w" into events whose attrs say what to count,
// but not how to sample it. Throws a Failure.
std::vector<Event> parse_events(std::string_view list);

}  // namespace perfref
