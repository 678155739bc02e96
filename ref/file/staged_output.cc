#include "perfref/file/staged_output.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "perfref/base/result.h"

namespace perfref {
namespace {

namespace fs = std::filesystem;

bool belongs_to_recording(const fs::directory_entry& entry) {
  const std::string name = entry.path().filename();
  if (entry.is_directory()) return name.starts_with("kcore_dir");
  return name == "data" || (name.starts_with("data.") &&
                            name.find_first_not_of("0123456789", 5) == std::string::npos);
}

// A directory makes way only if all that it holds is a recording.
void require_replaceable(const Path& path) {
  if (!is_directory(symlink_status(path))) return;
  for (const auto& entry : fs::directory_iterator(path)) {
    if (!belongs_to_recording(entry)) {
      fail(kUsageError, printable(path.native()) + " is a directory that is not a recording",
           "Choose another name for the output.");
    }
  }
}

void move_over(const Path& from, const Path& to) {
  require_replaceable(to);
  if (is_directory(symlink_status(to)) || is_directory(from)) remove_all(to);
  if (std::rename(from.c_str(), to.c_str()) != 0) fail_system("create " + printable(to.native()));
}

}  // namespace

StagedOutput::StagedOutput(const Path& path, bool is_directory)
    : path_(is_symlink(path) ? weakly_canonical(path) : path), is_directory_(is_directory) {
  if (!path_.has_filename()) path_ = path_.parent_path();
  require_replaceable(path_);
  const std::string action = "create " + printable(path.native());
  std::string name = path_.parent_path() / ".perfref-XXXXXX";
  if (!is_directory) {
    Descriptor::adopt(mkostemp(name.data(), O_CLOEXEC), action);
  } else if (mkdtemp(name.data()) == nullptr) {
    fail_system(action);
  }
  current_ = name;
}

StagedOutput::~StagedOutput() {
  std::error_code ignored;
  if (current_ != path_) remove_all(current_, ignored);
}

Output StagedOutput::output() {
  return [this](const std::string& name) {
    const auto within = [&](const Path& path) { return is_directory_ ? path / name : path; };
    return file_sink(Descriptor::open(within(current_), O_WRONLY | O_CREAT),
                     printable(within(path_).native()));
  };
}

void StagedOutput::commit(Earlier earlier) {
  // An empty file, such as one from mktemp, is not worth the place of the last `.old`.
  if (earlier == Earlier::keep_as_old && exists(path_) && !is_empty(path_)) {
    move_over(path_, path_.native() + ".old");
  }
  move_over(current_, path_);
  current_ = path_;
}

Descriptor open_stream(const Path& path) {
  if (path == "-") return Descriptor::duplicate(STDOUT_FILENO);
  std::error_code reported_on_creating;
  return is_other(status(path, reported_on_creating)) ? Descriptor::open(path, O_WRONLY)
                                                      : Descriptor();
}

}  // namespace perfref
