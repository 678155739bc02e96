// From options to attrs, and what to give up when the kernel refuses one.
#pragma once

#include "perfref/format/event.h"
#include "perfref/record/options.h"

namespace perfref {

struct PlannedEvent {
  Event event;
  CpuList cpus;
  bool is_default = false;
};

// Throws a Failure for options that make no sense.
std::vector<PlannedEvent> plan_events(const RecordOptions& options);

// Throws the Failure, with its remedy, for an `error` of perf_event_open.
[[noreturn]] void refuse(const Event& event, int error);

// Changes the event to the next best thing after such an error, or refuses it if there is none.
void concede(PlannedEvent& planned, int error, const Notify& notify);

}  // namespace perfref
