#include "perfref/record/forking.h"

#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "perfref/base/result.h"

namespace perfref {

pid_t fork_with_line(Descriptor& line, const std::function<void(const Descriptor&)>& child) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail_system("fork");
  line = Descriptor(ends[0]);
  const Descriptor far_end(ends[1]);
  const pid_t pid = fork();
  if (pid < 0) fail_system("fork");
  if (pid == 0) {
    line.close();
    child(far_end);
  }
  return pid;
}

}  // namespace perfref
