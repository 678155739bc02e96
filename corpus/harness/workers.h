// Work on several cores, which Ctrl-C ends cleanly.
#pragma once

#include <functional>
#include <string_view>

namespace perfref::harness {

// From this call on, SIGINT, SIGTERM and SIGHUP only ask the program to stop.
void catch_stop_signals();
bool stop_requested();

unsigned usable_cpus();

// Runs `work(0)` to `work(count - 1)`, each on a thread. An exception in one asks the others to
// stop, and is thrown again once they have.
void run_workers(unsigned count, const std::function<void(unsigned worker)>& work);

// Replaces the line of progress on standard error, if that is a terminal. Empty text clears it.
void show_progress(std::string_view text);

}  // namespace perfref::harness
