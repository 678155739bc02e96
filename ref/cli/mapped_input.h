#pragma once

#include "perfref/file/reader.h"

namespace perfref::cli {

// For commands that write no file. If the file is cut while it is being read,
// the program says so and exits.
Input open_mapped(const std::string& file);
Result<Reader> open_mapped_reader(const std::string& file);

}  // namespace perfref::cli
