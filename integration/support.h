// For tests that run programs on the real kernel.
#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <optional>

#include "corpus/harness/files.h"
#include "perfref/base/bytes.h"
#include "perfref/base/descriptor.h"

namespace perfref::test {

using harness::TempDir;
using Args = std::vector<std::string>;
Args operator+(Args first, const Args& second);

inline constexpr const char* kPerfref = PERFREF_PROGRAM;
inline constexpr const char* kWorkload = PERFREF_WORKLOAD;

struct Outcome {
  int status = 0;  // As a shell gives it.
  std::string out;
  std::string err;
};

struct Launch {
  Path input = "/dev/null";  // Arrives through a pipe if `piped`.
  bool piped = false;
  std::function<void()> prepare;  // Runs in the child, before exec.
};

// A program with an empty environment, in a process group that is killed on destruction.
class Process {
 public:
  explicit Process(Args args, const Launch& launch = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  [[nodiscard]] pid_t pid() const { return pid_; }
  [[nodiscard]] std::string err() const;  // So far.
  Outcome wait();

 private:
  Descriptor out_ = Descriptor::scratch_file();
  Descriptor err_ = Descriptor::scratch_file();
  pid_t pid_ = -1;
};

Outcome run(Args args, const Launch& launch = {});

// Waits for a condition. False if it is still unmet after far longer than any machine needs.
bool eventually(const std::function<bool()>& condition);

// Waits for the workload to say so.
bool becomes_ready(const Process& process);

std::string read_file(const Path& path);
void write_file(const Path& path, std::string_view content);

// The colon-separated items of an environment variable.
std::vector<std::string> list_in(const char* variable);

// The installed perf, if it works, and those in the colon-separated PERFREF_PERFS.
std::vector<std::string> perfs();

// Why the kernel would not let this user record, if it would not.
enum class Needs : u8 { own_command, kernel_samples, every_task, breakpoints, tracepoints };
std::optional<std::string> why_not_recordable(Needs needs = Needs::own_command);

#define SKIP_UNLESS_RECORDABLE(...) \
  if (const auto reason = ::perfref::test::why_not_recordable(__VA_ARGS__)) GTEST_SKIP() << *reason

#define SKIP_WITHOUT_PERF() \
  if (::perfref::test::perfs().empty()) GTEST_SKIP() << "no perf in PATH or in PERFREF_PERFS"

}  // namespace perfref::test
