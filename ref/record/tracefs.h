// The tracepoints that tracefs lists, and the formats of their raw data.
#pragma once

#include "perfref/base/descriptor.h"
#include "perfref/format/feature_bodies.h"

namespace perfref {

struct Tracepoint {
  std::string system;
  std::string name;
  u64 id = 0;
};

Path tracefs_directory();

// Both names may have wildcards. Throws a Failure if nothing matches, or tracefs cannot be read.
std::vector<Tracepoint> find_tracepoints(const Path& tracefs, const std::string& system,
                                         const std::string& name);

TracingData tracing_data(const Path& tracefs, const std::vector<Tracepoint>& tracepoints);

}  // namespace perfref
