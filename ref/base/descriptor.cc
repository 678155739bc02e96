#include "perfref/base/descriptor.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "perfref/base/result.h"

namespace perfref {

Descriptor Descriptor::adopt(int result, const std::string& action) {
  if (result < 0) fail_system(action);
  return Descriptor(result);
}

Descriptor Descriptor::open(const Path& path, int flags) {
  const std::string action = "open " + printable(path.native());
  return adopt(uninterrupted([&] { return ::open(path.c_str(), flags | O_CLOEXEC, 0600); }),
               action);
}

Descriptor Descriptor::duplicate(int number) {
  return adopt(fcntl(number, F_DUPFD_CLOEXEC, 3), "use a standard stream");
}

Descriptor Descriptor::scratch_file() {
  std::string name = std::filesystem::temp_directory_path() / "perfref-XXXXXX";
  const std::string action = "create " + printable(name);
  Descriptor file = adopt(mkostemp(name.data(), O_CLOEXEC), action);
  unlink(name.c_str());
  return file;
}

void Descriptor::close() {
  if (number_ >= 0) ::close(std::exchange(number_, -1));
}

}  // namespace perfref
