// The PMUs that sysfs describes: their numbers, CPUs, terms and named events.
#pragma once

#include "perfref/base/scanning.h"
#include "perfref/format/attr.h"
#include "perfref/record/affinity.h"

namespace perfref {

inline constexpr const char* kPmuDirectory = "/sys/bus/event_source/devices";

struct Pmu {
  Path directory;
  std::string name;
  u32 type = 0;
  CpuList cpus;          // Empty if it counts on all of them.
  bool is_core = false;  // It counts the generic hardware events. A hybrid CPU has several.

  // The terms that a name stands for, such as "event=0xcd,umask=0x1", or none. Case is ignored.
  [[nodiscard]] std::string terms_of(std::string_view event) const;

  // Puts the value in the bits that the PMU's format gives the term. False if it has no such term.
  // Throws a Failure if the value does not fit.
  bool set_term(Attr& attr, std::string_view term, u64 value) const;

  // The names in "format" or "events".
  [[nodiscard]] std::vector<std::string> names_in(const char* folder) const;
};

std::vector<Pmu> pmus_in(const Path& directory);  // Sorted by name.

// The field that "config", "config1" and so on name. Null for any other name.
u64* config_field(Attr& attr, std::string_view name);

}  // namespace perfref
