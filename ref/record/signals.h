#pragma once

#include <array>
#include <csignal>

#include "perfref/base/descriptor.h"

namespace perfref {

// While this lives, signals to stop and SIGCHLD wait to be asked for, and a write that cannot be
// done fails instead of ending the process. Make it before any thread, since they inherit the mask.
class Signals {
 public:
  Signals();
  Signals(const Signals&) = delete;
  Signals& operator=(const Signals&) = delete;
  ~Signals();

  // Waits for a signal and returns it, or returns 0 once the other descriptor is readable.
  int wait(int other);

 private:
  int take();

  Descriptor queue_;
  sigset_t earlier_mask_{};
  std::array<struct sigaction, 3> earlier_actions_{};
};

}  // namespace perfref
