#pragma once

#include "perfref/file/source.h"

namespace perfref::cli {

// For commands that look at little of a large record. If the file is cut while it is being read,
// the program says so and exits.
Input open_mapped(const std::string& file);

}  // namespace perfref::cli
