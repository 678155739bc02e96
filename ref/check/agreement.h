// With several events, a record's id is found before its event is known, so all must put it in the
// same place.
#pragma once

#include "perfref/format/metadata.h"

namespace perfref {

// How a later event fails to agree with the first, if it does. It has no place yet.
std::optional<Finding> disagreement(const Metadata& metadata, const Event& event, bool has_samples);

}  // namespace perfref
