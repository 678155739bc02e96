#include "corpus/harness/workers.h"

#include <sched.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <format>
#include <future>
#include <vector>

namespace perfref::harness {
namespace {

std::atomic<bool> stopping = false;

}  // namespace

void catch_stop_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // nohup ignores SIGHUP, so that the run outlives its terminal.
    if (std::signal(signal, [](int) { stopping = true; }) == SIG_IGN && signal == SIGHUP) {
      std::signal(signal, SIG_IGN);
    }
  }
}

bool stop_requested() { return stopping; }

unsigned usable_cpus() {
  cpu_set_t cpus{};
  sched_getaffinity(0, sizeof cpus, &cpus);
  return static_cast<unsigned>(std::max(1, CPU_COUNT(&cpus)));
}

void run_workers(unsigned count, const std::function<void(unsigned)>& work) {
  std::vector<std::future<void>> workers;
  workers.reserve(count);
  for (unsigned worker = 0; worker < count; ++worker) {
    workers.push_back(std::async(std::launch::async, [&work, worker] {
      try {
        work(worker);
      } catch (...) {
        stopping = true;
        throw;
      }
    }));
  }
  for (std::future<void>& worker : workers) worker.get();
}

void show_progress(std::string_view text) {
  if (isatty(STDERR_FILENO) == 1) std::fputs(std::format("\r\x1b[K{}", text).c_str(), stderr);
}

}  // namespace perfref::harness
