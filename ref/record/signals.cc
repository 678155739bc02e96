#include "perfref/record/signals.h"

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "perfref/base/result.h"

namespace perfref {
namespace {

// If SIGCHLD stayed ignored, as a parent may leave it, the command's status would be lost.
constexpr std::array kOverridden{SIGPIPE, SIGXFSZ, SIGCHLD};

}  // namespace

Signals::Signals() {
  sigset_t queued;
  sigemptyset(&queued);
  for (const int signal : {SIGINT, SIGTERM, SIGCHLD}) sigaddset(&queued, signal);
  struct sigaction on_hangup{};  // nohup has it ignored.
  sigaction(SIGHUP, nullptr, &on_hangup);
  if (on_hangup.sa_handler != SIG_IGN) sigaddset(&queued, SIGHUP);
  queue_ = Descriptor::adopt(signalfd(-1, &queued, SFD_CLOEXEC | SFD_NONBLOCK), "watch signals");
  pthread_sigmask(SIG_BLOCK, &queued, &earlier_mask_);
  for (size_t i = 0; i < kOverridden.size(); ++i) {
    struct sigaction action{};
    action.sa_handler = kOverridden[i] == SIGCHLD ? SIG_DFL : SIG_IGN;
    sigaction(kOverridden[i], &action, &earlier_actions_[i]);
  }
}

// A request to stop that came while stopping has been met.
Signals::~Signals() {
  while (take() != 0) continue;
  for (size_t i = 0; i < kOverridden.size(); ++i) {
    sigaction(kOverridden[i], &earlier_actions_[i], nullptr);
  }
  pthread_sigmask(SIG_SETMASK, &earlier_mask_, nullptr);
}

int Signals::wait(int other) {
  std::array<pollfd, 2> watched{{{queue_.get(), POLLIN}, {other, POLLIN}}};
  if (uninterrupted([&] { return poll(watched.data(), watched.size(), -1); }) < 0) {
    fail_system("wait for a signal");
  }
  return take();
}

int Signals::take() {
  signalfd_siginfo info{};
  return read(queue_.get(), &info, sizeof info) > 0 ? static_cast<int>(info.ssi_signo) : 0;
}

}  // namespace perfref
