#include "perfref/cli/mapped_input.h"

#include <unistd.h>

#include <csignal>

#include "perfref/cli/commands.h"
#include "perfref/cli/signals.h"

namespace perfref::cli {

Input open_mapped(const std::string& file) {
  static std::string message;
  message = "perfref: cannot read " + printable(file) + ": it has shrunk, or its disk has failed\n";
  std::signal(SIGBUS, [](int) {
    std::ignore = write(STDERR_FILENO, message.data(), message.size());
    remove_temporary();
    _exit(kExitCannotRun);
  });
  return open_input(file, Access::mapped);
}

Result<Reader> open_mapped_reader(const std::string& file) {
  return attempt([&] { return must(Reader::open(open_mapped(file))); });
}

}  // namespace perfref::cli
