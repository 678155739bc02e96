// The two ways to make inputs. Each runs a campaign to its end, and gives the exit status.
#pragma once

#include "fuzz/campaign/campaign.h"

namespace perfref::fuzz {

struct BlackBoxOptions {
  SubjectOptions subject;
  std::vector<std::string> seeds;  // Recordings, or folders of them.
  u64 runs = UINT64_MAX;
};

// For any program: valid recordings, and mutants of those that it takes or answers in a new way.
int fuzz_black_box(const CampaignOptions& campaign, const BlackBoxOptions& options);

struct LibFuzzerOptions {
  // Beside a program NAME may lie NAME.dict, and a folder NAME_seed_corpus.
  std::vector<std::string> programs;
  harness::Caps caps;
  size_t longest_input = 8 * kKiB;
};

int fuzz_with_libfuzzer(const CampaignOptions& campaign, const LibFuzzerOptions& options);

}  // namespace perfref::fuzz
