#include "support.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <format>
#include <fstream>
#include <thread>

#include "perfref/base/result.h"
#include "perfref/base/scanning.h"

namespace perfref::test {
namespace {

std::string written_to(const Descriptor& file) {
  return read_file(std::format("/proc/self/fd/{}", file.get()));
}

}  // namespace

Args operator+(Args first, const Args& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Process::Process(Args args, const Launch& launch) {
  if (launch.piped) args = Args{"/bin/sh", "-c", "cat | \"$@\"", "sh"} + args;
  std::vector<char*> argv(args.size() + 1);
  std::ranges::transform(args, argv.begin(), [](std::string& word) { return word.data(); });
  const Descriptor input = Descriptor::open(launch.input, O_RDONLY);
  pid_ = fork();
  if (pid_ < 0) fail_system("fork");
  if (pid_ != 0) return;
  setpgid(0, 0);
  dup2(input.get(), STDIN_FILENO);
  dup2(out_.get(), STDOUT_FILENO);
  dup2(err_.get(), STDERR_FILENO);
  for (const int signal : {SIGINT, SIGTERM, SIGPIPE}) std::signal(signal, SIG_DFL);
  if (launch.prepare) launch.prepare();
  execvpe(argv[0], argv.data(), &argv.back());
  _exit(127);
}

Process::~Process() {
  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

std::string Process::err() const { return written_to(err_); }

// The process is not reaped yet, so that no other can take its id before the group is killed.
Outcome Process::wait() {
  siginfo_t end{};
  uninterrupted([&] { return waitid(P_PID, static_cast<id_t>(pid_), &end, WEXITED | WNOWAIT); });
  return {end.si_status + (end.si_code == CLD_EXITED ? 0 : 128), written_to(out_), err()};
}

Outcome run(Args args, const Launch& launch) { return Process(std::move(args), launch).wait(); }

bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(40);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

bool becomes_ready(const Process& process) {
  return eventually([&] { return process.err().contains("ready"); });
}

std::string read_file(const Path& path) { return content_of(path); }

void write_file(const Path& path, std::string_view content) {
  std::ofstream(path, std::ios::binary) << content;
}

std::vector<std::string> list_in(const char* variable) {
  const char* value = secure_getenv(variable);
  std::vector<std::string> items;
  for (std::string_view rest = value != nullptr ? value : ""; !rest.empty();) {
    if (const std::string_view item = take_until(rest, ':'); !item.empty())
      items.emplace_back(item);
  }
  return items;
}

std::vector<std::string> perfs() {
  static const std::vector<std::string> found = [] {
    std::vector<std::string> programs = list_in("PERFREF_PERFS");
    if (run({"perf", "--version"}).out.starts_with("perf version")) programs.emplace_back("perf");
    return programs;
  }();
  return found;
}

// It asks the kernel itself, so that a fault in the recorder cannot pass for a reason to skip.
std::optional<std::string> why_not_recordable(Needs needs) {
  static long watched = 0;
  perf_event_attr attr{.type = PERF_TYPE_SOFTWARE, .size = sizeof attr};
  attr.exclude_kernel = needs != Needs::kernel_samples;
  if (needs == Needs::breakpoints) {
    attr.type = PERF_TYPE_BREAKPOINT;
    attr.bp_type = 2;  // Writes.
    attr.bp_addr = reinterpret_cast<std::uintptr_t>(&watched);
    attr.bp_len = 1;
  }
  if (needs == Needs::tracepoints) {
    const auto id =
        parse_number(first_line_of("/sys/kernel/tracing/events/syscalls/sys_enter_getppid/id"));
    if (!id) return "the tracepoints of system calls cannot be read in /sys/kernel/tracing";
    attr = {.type = PERF_TYPE_TRACEPOINT, .size = sizeof attr, .config = *id};
  }
  const bool wide = needs == Needs::every_task;
  const long event = syscall(SYS_perf_event_open, &attr, wide ? -1 : 0, wide ? 0 : -1, -1, 0);
  if (Descriptor(static_cast<int>(event))) return std::nullopt;
  const std::string error = std::generic_category().message(errno);
  return std::format("perf_event_open: {}; kernel.perf_event_paranoid is {}", error,
                     first_line_of("/proc/sys/kernel/perf_event_paranoid"));
}

}  // namespace perfref::test
