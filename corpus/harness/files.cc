#include "corpus/harness/files.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdlib>

#include "perfref/file/staged_output.h"

namespace perfref::harness {
namespace {

namespace fs = std::filesystem;

// Reading the mask means setting it, so that is done before any thread starts.
const mode_t kUsualMode = [] {
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}();

}  // namespace

std::string read_file(const Path& path) {
  const auto source = file_source(Descriptor::open(path, O_RDONLY), printable(path.native()));
  std::string content;
  Buffer block(64 * kKiB);
  while (const size_t size = source->read_some(content.size(), block)) {
    content += as_text(at_most(block, size));
  }
  return content;
}

void write_file(const Path& path, std::string_view content) {
  if (Descriptor stream = open_stream(path)) {
    return pipe_sink(std::move(stream), "the output")->write(0, as_bytes(content));
  }
  if (is_directory(path)) fail_system("create " + printable(path.native()), EISDIR);
  StagedOutput staged(path, false);
  staged.output()("data")->write(0, as_bytes(content));
  permissions(staged.main_file(),
              exists(path) ? status(path).permissions() : static_cast<fs::perms>(kUsualMode));
  staged.commit(StagedOutput::Earlier::replace);
}

std::vector<Path> files_in(const Path& folder) {
  std::vector<Path> files;
  if (!exists(folder)) return files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.is_regular_file()) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

TempDir::TempDir() {
  std::string name = absolute(fs::temp_directory_path()) / "perfref-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail_system("create " + printable(name));
  path_ = name;
}

TempDir::~TempDir() {
  std::error_code ignored;
  remove_all(path_, ignored);
}

}  // namespace perfref::harness
