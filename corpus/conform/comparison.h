// Holds what a reader printed against what a recording contains.
#pragma once

#include "corpus/conform/adapter.h"
#include "corpus/vectors/vectors.h"

namespace perfref::conform {

// The first few differences. The output is JSON Lines, or else text with a count of samples.
Lines compare_content(const vectors::Content& expected, std::string_view output,
                      const Promise& promise);

}  // namespace perfref::conform
