// Shrinks a recording while it keeps some quality, such as making a parser fail.
#pragma once

#include "property/generator.h"

namespace perfref::fuzz {

// No answer ends the search.
using Judge = std::function<std::optional<bool>(const generator::Files& candidate)>;

// The original must have the quality. It need not be a recording, and then it shrinks as bytes.
generator::Files reduce(const generator::Files& original, const Judge& judge);

size_t size_of(const generator::Files& files);

}  // namespace perfref::fuzz
