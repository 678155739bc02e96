// The three suites, as lists of cases.
#pragma once

#include "corpus/conform/adapter.h"
#include "corpus/vectors/vectors.h"

namespace perfref::conform {

// One case, under way.
struct Trial {
  const Adapter& adapter;
  Path folder;     // For its files.
  Lines commands;  // Those that it has run, for a shell.

  // A path that nothing has, named after the case.
  [[nodiscard]] Path fresh_path(std::string id, std::string_view extension) const;

  // Adds it to the commands, and points its temporary files into the folder.
  harness::Launch noted(harness::Launch launch);
};

struct Case {
  std::string id;
  std::string reason;
  Lines needs;
  std::string source;
  bool large = false;
  std::function<Judgement(Trial&)> run;  // Threads may call this at once.
};

std::vector<Case> reader_cases();
std::vector<Case> writer_cases();
std::vector<Case> recorder_cases();

// Runs the adapter as a reader. Without content, only how it ends is judged.
Judgement judge_reading(Trial& trial, const Path& file,
                        const std::optional<vectors::Content>& content, bool large = false);

}  // namespace perfref::conform
