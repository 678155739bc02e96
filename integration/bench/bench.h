// The parts of ci/bench that need the library.
#pragma once

#include "perfref/base/descriptor.h"
#include "perfref/base/result.h"

namespace perfref::bench {

// Writes a made-up recording of about that size.
void write_shape(std::string_view name, u64 size, const Path& path);

// Prints what it costs to close an event's descriptor: our way, and in a plain loop.
void compare_closing();

}  // namespace perfref::bench
