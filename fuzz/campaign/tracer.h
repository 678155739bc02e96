// Finds where a program crashes or spins, when it has no symbols and no instrumentation to say so.
#pragma once

#include "corpus/harness/process.h"

namespace perfref::fuzz {

// The hidden subcommand of perfref-fuzz that prints what `fault_site` returns.
inline constexpr const char* kTraceCommand = "trace";

// Runs the command under ptrace, children included, and gives the place of the first fatal signal,
// such as "parser+0x1a2b". If it still runs after `patience`, the place is that of the loop that it
// is in. Empty if there is neither, or if tracing is forbidden. It waits for any child, so it needs
// a process of its own.
std::string fault_site(harness::Args command, harness::Seconds patience);

}  // namespace perfref::fuzz
