// The result of `check` for one file, and the three ways to show it.
#pragma once

#include "perfref/base/result.h"
#include "perfref/check/profiles.h"

namespace perfref::cli {

// A command that would help.
struct Advice {
  std::string purpose;
  std::vector<std::string> command;
};

struct Verdict {
  std::string path;
  Result<Report> report;  // An error if the file could not be checked.
  bool passed = false;
  size_t allowed = 0;               // Findings that --allow took out.
  std::vector<Forecast> forecasts;  // One for each profile.
  std::optional<Advice> advice;
};

std::string as_text(const Verdict& verdict, bool colour);
std::string as_json(const std::vector<Verdict>& verdicts);
std::string as_junit(const std::vector<Verdict>& verdicts);

}  // namespace perfref::cli
