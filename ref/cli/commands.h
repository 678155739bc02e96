// The commands of `perfref`. Each returns its exit status, or throws a Failure.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "perfref/base/result.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace perfref::cli {

inline constexpr int kExitFine = 0;
inline constexpr int kExitFault = 1;
inline constexpr int kExitCannotRun = 2;

// What the parsed command line asks for.
using Action = std::function<int()>;

// Takes the whole command line, as its flags follow perf's syntax.
int run_record(int argc, char** argv);

struct StatsOptions {
  std::string file;
  bool json = false;
};
int run_stats(const StatsOptions& options);

}  // namespace perfref::cli
