#include "perfref/record/trimmer.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "perfref/file/block_reader.h"
#include "perfref/file/framer.h"
#include "perfref/record/forking.h"

namespace perfref {
namespace {

u64 end_of_whole_records(Source& source) {
  const Metadata native;
  BlockReader blocks(source, 0);
  Framer framer(native, 0);
  for (Bytes block = blocks.next(UINT64_MAX); !block.empty(); block = blocks.next(UINT64_MAX)) {
    framer.feed(block);
    for (RawRecord record; framer.next(record) == Framer::Step::record;) continue;
  }
  return framer.position();
}

[[noreturn]] void trim_unless_told(const Descriptor& line, const Descriptor& directory) {
  setsid();  // Out of reach of a signal to the recorder's whole group.
  char word = 0;
  if (uninterrupted([&] { return read(line.get(), &word, 1); }) == 0 &&
      fchdir(directory.get()) == 0) {
    std::ignore = attempt([] {
      for (const Input::Part& part : open_input(".").parts) {
        std::filesystem::resize_file(part.name, end_of_whole_records(*part.open()));
      }
    });
  }
  _exit(0);
}

}  // namespace

Trimmer::Trimmer(const Path& directory) {
  const Descriptor opened = Descriptor::open(directory, O_RDONLY | O_DIRECTORY);
  pid_ = fork_with_line(line_, [&](const Descriptor& line) { trim_unless_told(line, opened); });
}

Trimmer::~Trimmer() {
  send(line_.get(), "", 1, MSG_NOSIGNAL);
  uninterrupted([&] { return waitpid(pid_, nullptr, 0); });
}

}  // namespace perfref
