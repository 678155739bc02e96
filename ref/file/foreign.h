// Recognizes what people mistake for a recording.
#pragma once

#include "perfref/base/finding.h"

namespace perfref {

inline constexpr size_t kTellingBytes = 512;

// Says what a file is, given its first kTellingBytes, when it lacks perf.data's magic number.
Finding identify_foreign(Bytes start);

bool is_text(Bytes bytes);

}  // namespace perfref
