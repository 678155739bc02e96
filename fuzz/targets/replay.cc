// perfref-replay TARGET SEEDS [FINDS]
// perfref-replay --seeds TARGET SEEDS
//
// Writes a target's seeds into the folder SEEDS, and runs the target on each of them, and on each
// file in the folder FINDS if there is one. With --seeds, it only writes them.
#include <fcntl.h>

#include <format>
#include <print>

#include "fuzz/targets/targets.h"

namespace perfref::fuzz {
namespace {

namespace fs = std::filesystem;

void write_seeds(const Target& target, const Path& folder) {
  create_directories(folder);
  size_t number = 0;
  for (const Buffer& seed : target.seeds()) {
    const Path path = folder / std::format("seed-{}", number++);
    file_sink(Descriptor::open(path, O_WRONLY | O_CREAT | O_TRUNC), path)->write(0, seed);
  }
}

// Each name is out before its input runs, since a sanitizer does not say which one it was.
void replay(const Target& target, const Path& folder) {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    std::println(stderr, "{}", entry.path().native());
    const auto source = file_source(Descriptor::open(entry.path(), O_RDONLY), entry.path());
    target.run(source->read(0, static_cast<size_t>(entry.file_size())));
  }
}

void run(std::span<char*> args) {
  if (args.size() != 3 && args.size() != 4) fail(kUsageError, "expected TARGET SEEDS [FINDS]");
  if (args.size() == 4 && args[1] == std::string_view("--seeds")) {
    return write_seeds(find_target(args[2]), args[3]);
  }
  const Target& target = find_target(args[1]);
  write_seeds(target, args[2]);
  replay(target, args[2]);
  if (args.size() == 4 && fs::exists(args[3])) replay(target, args[3]);
}

}  // namespace
}  // namespace perfref::fuzz

int main(int argc, char** argv) {
  try {
    perfref::fuzz::run({argv, static_cast<size_t>(argc)});
    return 0;
  } catch (const std::exception& error) {
    std::fputs(std::format("perfref-replay: {}\n", error.what()).c_str(), stderr);
    return 1;
  }
}
