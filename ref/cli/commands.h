// The commands of `perfref`. Each returns its exit status, or throws a Failure.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "perfref/base/result.h"
#include "perfref/check/rules.h"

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

struct CheckOptions {
  std::vector<std::string> files;
  bool json = false;
  std::string junit;
  bool strict = false;
  std::vector<std::string> allow;
  std::vector<std::string> readers;
};
int run_check(const CheckOptions& options);

struct ExplainOptions {
  std::string rule;
  bool markdown = false;
};
int run_explain(const ExplainOptions& options);
const RuleInfo& require_rule(const std::string& id);

struct DumpCommand {
  std::string file;
  std::vector<std::string> types;
  std::string records;
  std::string time;
  bool time_order = false;
  bool offsets = false;
};
int run_dump(const DumpCommand& command);

struct AssembleOptions {
  std::string file;
  std::string output;
};
int run_assemble(const AssembleOptions& options);

struct DiffCommand {
  std::string first;
  std::string second;
  bool time_order = false;
};
int run_diff(const DiffCommand& command);

// An empty string or a 0 is an option that was not given.
struct ConvertCommand {
  std::string file;
  std::string output;
  std::string layout;
  std::string compress;
  int level = 0;
  u32 compressed_type = 0;
  std::string endian;
  std::string attrs;
  std::string reader;
  std::optional<std::string> time;
  std::vector<std::string> events;
  std::vector<std::string> cpus;
  std::vector<std::string> pids;
  bool redact = false;
  bool force = false;
  bool json = false;
};
int run_convert(const ConvertCommand& command);

struct RepairCommand {
  std::string file;
  std::string output;
  std::string layout;
  bool json = false;
};
int run_repair(const RepairCommand& command);

}  // namespace perfref::cli
