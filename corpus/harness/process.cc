#include "corpus/harness/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <format>

#include "corpus/harness/descendants.h"
#include "corpus/harness/workers.h"

namespace perfref::harness {
namespace {

constexpr std::chrono::milliseconds kWatchInterval(20);

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_system("make a pipe");
    out_of = Descriptor(ends[0]);
    into = Descriptor(ends[1]);
  }

  Descriptor out_of;
  Descriptor into;
};

Args variables_of(const Launch& launch) {
  Args variables = launch.variables;
  for (char** next = environ; launch.inherits_variables && *next != nullptr; ++next) {
    const std::string_view variable = *next;
    const std::string_view name = variable.substr(0, variable.find('=') + 1);
    const auto replaces = [&](const std::string& given) { return given.starts_with(name); };
    if (std::ranges::none_of(launch.variables, replaces)) variables.emplace_back(variable);
  }
  return variables;
}

Seconds seconds_in(timeval time) {
  return std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
}

}  // namespace

std::vector<char*> pointers_to(Args& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

std::string to_string(const Outcome& outcome) {
  switch (outcome.end) {
    case End::exited:
      return std::format("exit status {}", outcome.code);
    case End::timed_out:
      return "timed out";
    case End::out_of_memory:
      return "out of memory";
    case End::stopped:
      return "stopped";
    case End::signalled:
      break;
  }
  const char* name = sigabbrev_np(outcome.code);
  return name != nullptr ? std::format("SIG{}", name) : std::format("signal {}", outcome.code);
}

Process::Process(const Launch& launch) : caps_(launch.caps) {
  if (launch.args.empty()) fail(kUsageError, "there is no command to run");
  Args args = launch.args;
  Args variables = variables_of(launch);
  const std::vector<char*> argv = pointers_to(args);
  const std::vector<char*> envp = pointers_to(variables);
  const Descriptor input = Descriptor::open(launch.input, O_RDONLY);
  Pipe out;
  Pipe err;
  Pipe refusal;  // Carries errno if exec fails, and closes if it works.

  pid_ = fork_leader();
  if (pid_ < 0) fail_system("start " + printable(args[0]));
  if (pid_ == 0) {
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    for (const int signal : {SIGINT, SIGTERM, SIGPIPE}) std::signal(signal, SIG_DFL);
    dup2(input.get(), STDIN_FILENO);
    dup2(out.into.get(), STDOUT_FILENO);
    dup2(err.into.get(), STDERR_FILENO);
    if (launch.prepare) launch.prepare();
    if (launch.directory.empty() || chdir(launch.directory.c_str()) == 0) {
      execvpe(argv[0], argv.data(), envp.data());
    }
    const int error = errno;
    std::ignore = write(refusal.into.get(), &error, sizeof error);
    _exit(127);
  }
  refusal.into.close();
  int error = 0;
  if (uninterrupted([&] { return read(refusal.out_of.get(), &error, sizeof error); }) == 0) {
    exit_ = Descriptor(static_cast<int>(syscall(SYS_pidfd_open, pid_, 0)));
    error = errno;
  }
  if (!exit_) {
    finish(End::stopped);
    fail_system("run " + printable(args[0]), error);
  }
  out_ = std::move(out.out_of);
  err_ = std::move(err.out_of);
  for (const int pipe : {out_.get(), err_.get()}) fcntl(pipe, F_SETFL, O_NONBLOCK);
}

Process::~Process() {
  if (!ended_) finish(End::stopped);
}

// False if there was nothing to read.
bool Process::collect(Descriptor& pipe, std::string& text) {
  std::array<char, 64 * kKiB> block;
  const ssize_t size = pipe ? read(pipe.get(), block.data(), block.size()) : 0;
  if (size == 0) pipe.close();
  if (size <= 0) return false;
  text.append(block.data(), static_cast<size_t>(size));
  if (text.size() > caps_.output) {
    text.erase(caps_.output / 4, text.size() - caps_.output / 2);
    outcome_.output_cut = true;
  }
  return true;
}

bool Process::ends_within(Seconds time) {
  for (const Clock::time_point asked = Clock::now(); !ended_ && Clock::now() - asked < time;) {
    std::array<pollfd, 3> polled{
        {{exit_.get(), POLLIN}, {out_.get(), POLLIN}, {err_.get(), POLLIN}}};
    poll(polled.data(), polled.size(), kWatchInterval.count());
    collect(out_, outcome_.out);
    collect(err_, outcome_.err);
    const Clock::time_point now = Clock::now();
    if (stop_requested()) {
      finish(End::stopped);
    } else if (polled[0].revents != 0) {
      finish(std::nullopt);
    } else if (now - start_ > caps_.time) {
      finish(End::timed_out);
    } else if (now - weighed_ >= kWatchInterval) {
      weighed_ = now;
      if (resident_memory(pid_) > caps_.memory) finish(End::out_of_memory);
    }
  }
  return ended_;
}

Outcome Process::wait() {
  ends_within(Seconds::max());
  return outcome_;
}

// The group is killed before its leader is reaped, so that no other process can have its id.
void Process::finish(std::optional<End> forced) {
  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);
  int status = 0;
  rusage usage{};
  uninterrupted([&] { return wait4(pid_, &status, 0, &usage); });
  ended_ = true;
  outcome_.end = forced.value_or(WIFEXITED(status) ? End::exited : End::signalled);
  outcome_.code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
  outcome_.wall = Clock::now() - start_;
  outcome_.cpu = seconds_in(usage.ru_utime) + seconds_in(usage.ru_stime);
  end_descendants(pid_);
  // A pipe holds at most a MiB. A child of another user could write for ever.
  for (int block = 0; block < 16; ++block) {
    const bool had_out = collect(out_, outcome_.out);
    if (!collect(err_, outcome_.err) && !had_out) break;
  }
}

Launch with_file(Launch launch, const Path& file) {
  const std::string& path = file.native();
  bool named = false;
  for (std::string& word : launch.args) {
    for (size_t at = 0; (at = word.find("{}", at)) != std::string::npos; at += path.size()) {
      word.replace(at, 2, path);
      named = true;
    }
  }
  if (!named) launch.input = file;
  return launch;
}

}  // namespace perfref::harness
