// What to give up when the kernel refuses an event.
#pragma once

#include "perfref/record/event_request.h"
#include "perfref/record/options.h"

namespace perfref {

// Whether the kernel takes an attr, for the caller's own thread.
using KernelProbe = std::function<bool(const Attr&)>;

// Changes the event to the next best thing after an `error` of perf_event_open. False if there is
// none.
bool concede(EventRequest& event, int error, const KernelProbe& takes);

// Says how the event that the kernel took differs from the one that was asked for.
void report_concessions(const EventRequest& asked, const EventRequest& taken, const Notify& notify);

// Throws the Failure for such an error, with its remedy.
[[noreturn]] void refuse(const EventRequest& event, int error);

}  // namespace perfref
