// What the reference makes of an input.
#pragma once

#include <set>

#include "property/generator.h"

namespace perfref::fuzz {

using Labels = std::set<std::string>;

struct Diagnosis {
  explicit Diagnosis(const generator::Files& files);

  [[nodiscard]] bool is_valid() const { return flaws.empty(); }

  u64 samples = 0;
  Labels flaws;  // The rules that it breaks.

  // The flaws, and what it has that the plainest recording lacks, such as "big-endian" or "MMAP2".
  Labels traits;

  // Of a reduced input, the traits that are likely to matter. What cannot be decoded cannot be made
  // plainer, so in a broken one that is the flaw alone.
  Labels essence;
};

}  // namespace perfref::fuzz
