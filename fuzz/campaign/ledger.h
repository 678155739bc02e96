// What a campaign has done and found. It is kept in campaign.json, so that the next run resumes.
#pragma once

#include <map>

#include "fuzz/campaign/diagnosis.h"
#include "fuzz/campaign/symptom.h"

namespace perfref::fuzz {

struct Find {
  std::string target;
  Symptom symptom;
  Labels essence;       // Tells finds apart where the symptom names no place.
  std::string loop;     // Where a hang spins, if that is known.
  std::string file;     // In finds/.
  std::string command;  // Reproduces it.
  u64 size = 0;
  u64 original_size = 0;
  u64 hits = 1;
  double found_after = 0;  // CPU seconds of the whole campaign.
  bool fixed = false;      // Its input no longer fails.

  [[nodiscard]] std::string signature() const;
};

struct Tally {
  double seconds = 0;
  double cpu_seconds = 0;
  u64 runs = 0;
  u64 coverage = 0;
  std::string unit;                           // Of the coverage.
  u64 corpus = 0;                             // Inputs.
  std::vector<std::pair<double, u64>> curve;  // The coverage after so many seconds.
  std::string remark;
};

struct Ledger {
  static constexpr int kVersion = 1;

  // Throws a Failure if the text is not a ledger that this release knows.
  static Ledger parse(std::string_view json, const Path& origin);
  [[nodiscard]] std::string to_json() const;

  [[nodiscard]] Tally total() const;
  [[nodiscard]] size_t open_finds() const;

  std::string directory;  // Where the commands run.
  std::map<std::string, Tally> targets;
  std::vector<Find> finds;
};

}  // namespace perfref::fuzz
