#pragma once

#include "perfref/base/descriptor.h"

namespace perfref {

// SIGKILL can stop a write half-way. A directory's data.N has no size field to hide the torn record
// behind, and perf hangs on it or reads nothing. So a process of its own waits for the recorder to
// die unannounced, and then cuts each file back to its last whole record.
class Trimmer {
 public:
  // Follows the directory through a rename. Make it before any thread, and before any descriptor
  // that must really close. Throws a Failure.
  explicit Trimmer(const Path& directory);
  Trimmer(const Trimmer&) = delete;
  Trimmer& operator=(const Trimmer&) = delete;
  ~Trimmer();

 private:
  Descriptor line_;
  pid_t pid_ = -1;
};

}  // namespace perfref
