#pragma once

#include "perfref/record/affinity.h"
#include "perfref/record/tracefs.h"

namespace perfref {

// An event on its way from the command line to the kernel.
struct EventRequest {
  Attr attr;
  std::string title;      // Such as "cycles" or "cpu/event=0x3c/".
  std::string modifiers;  // Such as "upp".
  CpuList cpus;           // Until it is planned, empty stands for all.

  bool is_member = false;  // Of the group of the last event before it that is not.
  std::string group_name;

  bool has_own_rate = false;   // Which -F and -c leave alone.
  bool most_precise = false;   // It takes whatever precise level the PMU has.
  bool is_default = false;     // Nobody asked for it, so another may take its place.
  bool reports_tasks = false;  // It takes no samples.
  std::optional<Tracepoint> tracepoint;
  std::string filter;

  [[nodiscard]] std::string name() const {
    return title + (modifiers.empty() || title.ends_with('/') ? "" : ":") + modifiers;
  }

  [[nodiscard]] bool needs_pmu() const {
    return attr.type != EventType::software && attr.type != EventType::tracepoint &&
           attr.type != EventType::breakpoint;
  }

  [[nodiscard]] u64 precise_level() const { return attr.flags / attr_flag("precise_ip") % 4; }
};

}  // namespace perfref
