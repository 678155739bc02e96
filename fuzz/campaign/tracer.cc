#include "fuzz/campaign/tracer.h"

#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <format>
#include <fstream>
#include <set>
#include <sstream>

#include "fuzz/campaign/symptom.h"

namespace perfref::fuzz {
namespace {

struct Code {
  u64 start = 0;
  u64 end = 0;
  u64 offset = 0;
  std::string name;
};

// The executable mappings, but for the libraries that crash only on their caller's behalf.
std::vector<Code> own_code(pid_t task) {
  std::vector<Code> mappings;
  std::ifstream maps(std::format("/proc/{}/maps", task));
  for (std::string line; std::getline(maps, line);) {
    Code code{.name = Path(line.substr(line.rfind(' ') + 1)).filename()};
    char dash = 0;
    std::string access;
    std::istringstream(line) >> std::hex >> code.start >> dash >> code.end >> access >> code.offset;
    bool is_own = access.contains('x') && !code.name.empty();
    for (const char* library : {"libc.", "libc-", "libstdc++", "libc++", "libgcc", "ld-", "["}) {
      is_own &= !code.name.starts_with(library);
    }
    if (is_own) mappings.push_back(std::move(code));
  }
  return mappings;
}

std::string name_of(u64 address, const std::vector<Code>& mappings) {
  for (const Code& code : mappings) {
    if (address < code.start || address >= code.end) continue;
    return std::format("{}+{:#x}", printable(code.name), address - code.start + code.offset);
  }
  return {};
}

// The stack pointer and the program counter, which end this file on any architecture.
std::pair<u64, u64> position_of(pid_t task) {
  std::ifstream state(std::format("/proc/{}/syscall", task));
  std::pair<u64, u64> position;
  for (std::string word; state >> word;) {
    position = {position.second, std::strtoull(word.c_str(), nullptr, 16)};
  }
  return position;
}

// The program counter, or else the nearest word on the stack that can be a return address.
std::string crash_site(pid_t task) {
  const auto [stack, address] = position_of(task);
  const std::vector<Code> mappings = own_code(task);
  std::string site = name_of(address, mappings);
  for (u64 depth = 0; site.empty() && depth < 4 * kKiB; depth += sizeof(long)) {
    site = name_of(static_cast<unsigned long>(ptrace(PTRACE_PEEKDATA, task, stack + depth, 0)),
                   mappings);
  }
  return site;
}

// The last instruction that is repeated in the outermost frame. Wherever in the loop the steps
// begin, that is the same.
std::string loop_site(pid_t task) {
  constexpr int kSteps = 4000;
  std::set<std::pair<u64, u64>> seen;
  std::pair<u64, u64> last;
  for (int step = 0; step < kSteps; ++step) {
    if (ptrace(PTRACE_SINGLESTEP, task, 0, 0) != 0 || waitpid(task, nullptr, __WALL) < 0) return {};
    const std::pair<u64, u64> position = position_of(task);
    if (!seen.insert(position).second) last = std::max(last, position);
  }
  return name_of(last.second, own_code(task));
}

bool is_running(pid_t task) {
  std::string state;
  std::ifstream(std::format("/proc/{}/syscall", task)) >> state;
  return state == "running";
}

[[noreturn]] void become_tracee(harness::Args& command) {
  const Descriptor nowhere = Descriptor::open("/dev/null", O_WRONLY);
  dup2(nowhere.get(), STDOUT_FILENO);
  if (ptrace(PTRACE_TRACEME, 0, 0, 0) == 0) {
    const std::vector<char*> argv = harness::pointers_to(command);
    execvp(argv[0], argv.data());
  }
  _exit(1);
}

}  // namespace

std::string fault_site(harness::Args command, harness::Seconds patience) {
  const pid_t child = fork();
  if (child < 0) fail_system("start " + printable(command.at(0)));
  if (child == 0) become_tracee(command);
  constexpr long kOptions = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE |
                            PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL;
  const auto start = harness::Clock::now();
  std::set<pid_t> tasks;
  while (harness::Clock::now() - start < patience) {
    int status = 0;
    const pid_t task = waitpid(-1, &status, __WALL | WNOHANG);
    if (task == 0) usleep(200);
    if (task < 0 || (task == child && !WIFSTOPPED(status))) return {};
    if (task == 0 || !WIFSTOPPED(status)) {
      tasks.erase(task);
      continue;
    }
    const long signal = WSTOPSIG(status);
    if (std::ranges::count(kFatalSignals, signal) != 0) return crash_site(task);
    if (tasks.insert(task).second) ptrace(PTRACE_SETOPTIONS, task, 0, kOptions);
    ptrace(PTRACE_CONT, task, 0, signal == SIGTRAP || signal == SIGSTOP ? 0 : signal);
  }
  const auto busy = std::ranges::find_if(tasks, is_running);
  if (busy == tasks.end() || syscall(SYS_tkill, *busy, SIGSTOP) != 0) return {};
  waitpid(*busy, nullptr, __WALL);
  return loop_site(*busy);
}

}  // namespace perfref::fuzz
