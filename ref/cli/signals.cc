#include "perfref/cli/signals.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <climits>
#include <csignal>

namespace perfref::cli {
namespace {

std::array<char, PATH_MAX> doomed{};
volatile std::sig_atomic_t spare_interrupts = 0;

void end_tidily(int number) {
  if (number == SIGINT && spare_interrupts != 0) {
    spare_interrupts = 0;
    return;
  }
  remove_temporary();
  std::signal(number, SIG_DFL);
  std::raise(number);
}

// One that is ignored, as under nohup, stays so.
void catch_signal(int number) {
  if (std::signal(number, end_tidily) == SIG_IGN) std::signal(number, SIG_IGN);
}

}  // namespace

void remove_on_signal(const Path& temporary) {
  doomed[temporary.native().copy(doomed.data(), doomed.size() - 1)] = '\0';
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE}) catch_signal(number);
  std::signal(SIGXFSZ, SIG_IGN);
}

// A handler may not allocate, so it cannot list a directory. The names of the parts are known.
void remove_temporary() {
  const Descriptor directory(open(doomed.data(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!directory) return static_cast<void>(unlink(doomed.data()));
  std::array<char, 32> name{"data."};
  for (unsigned part = 0;; ++part) {
    std::to_chars(&name[sizeof "data"], &name.back(), part);
    if (unlinkat(directory.get(), name.data(), 0) != 0) break;
  }
  unlinkat(directory.get(), "data", 0);
  rmdir(doomed.data());
}

void outlast_one_interrupt() {
  spare_interrupts = 1;
  catch_signal(SIGINT);
}

}  // namespace perfref::cli
