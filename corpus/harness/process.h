// Runs somebody else's program, which may crash, hang, eat memory or leave children behind.
#pragma once

#include <chrono>
#include <functional>

#include "perfref/base/descriptor.h"
#include "perfref/base/result.h"

namespace perfref::harness {

using Args = std::vector<std::string>;
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

struct Caps {
  Seconds time{10};
  // Resident, in the program and its descendants. A limit on address space would stop sanitizers
  // and managed runtimes from starting.
  u64 memory = 2048 * u64{kMiB};
  size_t output = 64 * kMiB;  // Of a longer stream, the start and the end are kept.
};

struct Launch {
  Args args;  // Never passes through a shell.
  Caps caps;
  Path input = "/dev/null";
  Path directory;  // By default, this program's.
  Args variables;  // Each is NAME=VALUE.
  bool inherits_variables = true;
  std::function<void()> prepare;  // Runs between fork and exec, so it may only make system calls.
};

enum class End : u8 { exited, signalled, timed_out, out_of_memory, stopped };

struct Outcome {
  End end = End::exited;  // `stopped` follows a request to stop, and says nothing of the program.
  int code = 0;           // The exit status, or the signal.
  std::string out;
  std::string err;
  bool output_cut = false;
  Seconds wall{};
  Seconds cpu{};

  [[nodiscard]] bool succeeded() const { return end == End::exited && code == 0; }
};

// As exec takes them.
std::vector<char*> pointers_to(Args& words);

// Such as "exit status 3", "SIGSEGV" or "timed out".
std::string to_string(const Outcome& outcome);

// A program in a process group of its own. All that it has started ends with it.
class Process {
 public:
  explicit Process(const Launch& launch);  // Throws a Failure if the program cannot be started.
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  [[nodiscard]] pid_t pid() const { return pid_; }
  [[nodiscard]] const Outcome& so_far() const { return outcome_; }

  // Collects output and enforces the caps for a while. True once the program has ended.
  bool ends_within(Seconds time);
  Outcome wait();

 private:
  bool collect(Descriptor& pipe, std::string& text);
  void finish(std::optional<End> forced);

  Caps caps_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point weighed_ = start_;
  Descriptor out_;
  Descriptor err_;
  Descriptor exit_;  // Readable once the program has ended.
  pid_t pid_ = -1;
  bool ended_ = false;
  Outcome outcome_;
};

inline Outcome run(const Launch& launch) { return Process(launch).wait(); }

// Puts the path in place of each `{}`. A command without one gets the file as standard input.
Launch with_file(Launch launch, const Path& file);

}  // namespace perfref::harness
