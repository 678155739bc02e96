// The values of options that take "FIRST..LAST", where either may be left out.
#pragma once

#include <string_view>
#include <utility>

#include "perfref/base/bytes.h"

namespace perfref::cli {

// Both throw a Failure. One value alone is both ends.
std::pair<u64, u64> parse_record_range(std::string_view text);
std::pair<u64, u64> parse_time_range(std::string_view text);

}  // namespace perfref::cli
