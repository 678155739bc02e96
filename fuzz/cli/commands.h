// The commands of `perfref-fuzz` that are no campaign. Each throws a Failure.
#pragma once

#include "fuzz/campaign/subject.h"

namespace perfref::fuzz {

struct GenerateOptions {
  u64 seed = 0;
  std::string output;
  std::string layout;
  std::string reader;
};

void generate(const GenerateOptions& options);

struct ReduceOptions {
  std::string input;
  std::string output;
  SubjectOptions subject;
  Seconds time = Seconds::max();
};

void reduce_file(ReduceOptions options);

}  // namespace perfref::fuzz
