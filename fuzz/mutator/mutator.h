// The structure-aware mutator. Most changes go to a field, a record or a cut, and then every size
// is mended and the data compressed again, so that a parser gets as far as the change.
#pragma once

#include "fuzz/mutator/variation.h"

namespace perfref::fuzz {

// Takes any bytes, and gives at most `most`.
Buffer mutate(Bytes input, size_t most, Variation& variation);

}  // namespace perfref::fuzz
