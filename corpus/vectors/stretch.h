// Makes large files from small ones.
#pragma once

#include "corpus/vectors/vectors.h"

namespace perfref::vectors {

// The bytes of $stretch, in hex.
inline constexpr std::string_view kStretchMark = "3c2d2d2d2d2d2d3e";

// Takes the two marks out of a little-endian recording, writes what lies between them so many
// times, and moves the sections to match. Zeros become a hole, which lies before the data section
// if they open it. Throws a Failure.
void stretch(const Path& file, u64 times);

}  // namespace perfref::vectors
