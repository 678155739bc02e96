#pragma once

#include "perfref/format/record.h"

namespace perfref {

// A name such as "SAMPLE", in any case and with or without "PERF_RECORD_", or a number.
std::optional<RecordType> parse_record_type(std::string_view text);

}  // namespace perfref
