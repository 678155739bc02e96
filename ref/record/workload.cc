#include "perfref/record/workload.h"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "perfref/base/result.h"
#include "perfref/record/forking.h"

namespace perfref {
namespace {

constexpr std::chrono::seconds kTimeToExit(2);
constexpr int kExitNotRun = 127;
constexpr int kExitSignalled = 128;

[[noreturn]] void execute_on_word(int line, char* const* argv, bool output_to_stderr) {
  char word = 0;
  if (uninterrupted([&] { return read(line, &word, 1); }) == 1) {
    if (output_to_stderr) dup2(STDERR_FILENO, STDOUT_FILENO);
    execvp(argv[0], argv);
    const int error = errno;
    send(line, &error, sizeof error, MSG_NOSIGNAL);
  }
  _exit(kExitNotRun);
}

}  // namespace

Workload::Workload(std::vector<std::string> command, bool output_to_stderr)
    : name_(command.front()) {
  std::vector<char*> argv(command.size() + 1);
  std::ranges::transform(command, argv.begin(), [](std::string& word) { return word.data(); });
  pid_ = fork_with_line(line_, [&](const Descriptor& line) {
    execute_on_word(line.get(), argv.data(), output_to_stderr);
  });
}

Workload::~Workload() {
  line_.close();
  stop(SIGTERM);
}

void Workload::start() {
  const std::string action = "run " + quote(name_);
  if (send(line_.get(), "", 1, MSG_NOSIGNAL) != 1) fail_system(action);
  int error = 0;
  if (uninterrupted([&] { return read(line_.get(), &error, sizeof error); }) == 0) return;
  fail(kSystemError, "cannot " + action + ": " + std::generic_category().message(error),
       "The command must be an executable file, named by its path or found in PATH.");
}

std::optional<int> Workload::exit_status() {
  if (status_) return status_;
  int status = 0;
  if (waitpid(pid_, &status, WNOHANG) == 0) return std::nullopt;
  return status_ = WIFSIGNALED(status) ? kExitSignalled + WTERMSIG(status) : WEXITSTATUS(status);
}

int Workload::stop(int signal) {
  if (!exit_status()) kill(pid_, signal);
  const auto deadline = std::chrono::steady_clock::now() + kTimeToExit;
  while (!exit_status()) {
    if (std::chrono::steady_clock::now() > deadline) kill(pid_, SIGKILL);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return *status_;
}

}  // namespace perfref
