#include "corpus/harness/descendants.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <format>
#include <fstream>
#include <mutex>
#include <set>

#include "perfref/base/descriptor.h"

namespace perfref::harness {
namespace {

std::mutex leaders_mutex;
std::set<pid_t> leaders;

// A process may end at any moment, and then it has none.
std::vector<pid_t> children_of(pid_t pid) {
  std::vector<pid_t> children;
  std::error_code gone;
  std::filesystem::directory_iterator task(std::format("/proc/{}/task", pid), gone);
  for (; task != end(task); task.increment(gone)) {
    std::ifstream list(task->path() / "children");
    for (pid_t child = 0; list >> child;) children.push_back(child);
  }
  return children;
}

}  // namespace

pid_t fork_leader() {
  const std::scoped_lock lock(leaders_mutex);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t pid = fork();
  if (pid > 0) leaders.insert(pid);
  if (pid == 0) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
  }
  return pid;
}

// A living leader keeps its own orphans, so those that come to us belong to one that has ended.
void end_descendants(pid_t leader) {
  const std::scoped_lock lock(leaders_mutex);
  leaders.erase(leader);
  for (bool found = true; std::exchange(found, false);) {
    for (const pid_t child : children_of(getpid())) {
      const bool is_orphan = !leaders.contains(child) && getpgid(child) != getpgrp();
      if (!is_orphan || kill(child, SIGKILL) != 0) continue;
      uninterrupted([&] { return waitpid(child, nullptr, 0); });
      found = true;
    }
  }
}

u64 resident_memory(pid_t pid) {
  u64 mapped_pages = 0;
  u64 resident_pages = 0;
  std::ifstream(std::format("/proc/{}/statm", pid)) >> mapped_pages >> resident_pages;
  u64 bytes = resident_pages * static_cast<u64>(getpagesize());
  for (const pid_t child : children_of(pid)) bytes += resident_memory(child);
  return bytes;
}

}  // namespace perfref::harness
