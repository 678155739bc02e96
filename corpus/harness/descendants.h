// All that a program starts, even what leaves its process group, as `timeout` and daemons do.
#pragma once

#include <sys/types.h>

#include "perfref/base/bytes.h"

namespace perfref::harness {

// As fork, but the child leads a new process group, and adopts the orphans among its descendants.
pid_t fork_leader();

// Call it once a leader is reaped. It kills and reaps all that the leader has left behind.
void end_descendants(pid_t leader);

// In bytes, of a process and its descendants.
u64 resident_memory(pid_t pid);

}  // namespace perfref::harness
