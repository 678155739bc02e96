#pragma once

#include <optional>
#include <vector>

#include "perfref/base/descriptor.h"

namespace perfref {

// The recorded command. It is forked at once, so that it inherits none of the recorder's affinity,
// priority, signal handling or limits, and is held back until its events are open.
class Workload {
 public:
  Workload(std::vector<std::string> command, bool output_to_stderr);
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;
  ~Workload();

  [[nodiscard]] pid_t pid() const { return pid_; }

  // Returns once the command has been executed, or throws a Failure.
  void start();

  // As a shell gives it, or nothing while the command is running.
  std::optional<int> exit_status();

  // Sends the signal if the command is running, and kills it if it lingers. Returns its status.
  int stop(int signal);

 private:
  std::string name_;
  Descriptor line_;  // Carries the word to go, and brings back the errno of a failed exec.
  pid_t pid_ = -1;
  std::optional<int> status_;
};

}  // namespace perfref
