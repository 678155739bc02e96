#include "perfref/file/staged_output.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "perfref/base/scanning.h"
#include "perfref/file/container.h"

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
  if (!is_directory(symlink_status(path)) || is_empty(path)) return;
  if (is_recording(path) && std::ranges::all_of(fs::directory_iterator(path), belongs_to_recording))
    return;
  fail(kUsageError, printable(path.native()) + " is a directory that is not a recording",
       "Choose another name for the output.");
}

// Such a name leads to the file behind the descriptor, which may be a log that others write too.
std::optional<u64> descriptor_named(const Path& path) {
  if (path == "-" || path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  const bool is_numbered = path.parent_path() == "/dev/fd" || path.parent_path() == "/proc/self/fd";
  return is_numbered ? parse_number(path.filename().native()) : std::nullopt;
}

// A link may lead to a file that is yet to be made. A loop of them throws.
Path through_links(const Path& path) {
  if (!is_symlink(path)) return path;
  return exists(path) ? canonical(path) : through_links(path.parent_path() / read_symlink(path));
}

void move_over(const Path& from, const Path& to) {
  require_replaceable(to);
  if (is_directory(symlink_status(to)) || is_directory(from)) remove_all(to);
  if (std::rename(from.c_str(), to.c_str()) != 0) fail_system("create " + printable(to.native()));
}

}  // namespace

StagedOutput::StagedOutput(const Path& path, bool is_directory)
    : path_(through_links(path)), is_directory_(is_directory) {
  if (path.empty()) fail(kUsageError, "the name of the output is empty");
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

bool is_recording(const Path& path) {
  std::error_code unreadable;
  const Path main = is_directory(path, unreadable) ? path / "data" : path;
  if (names_stream(path) || !is_regular_file(main, unreadable)) return false;
  const auto start = attempt([&] { return open_input(main).main->read(0, FileHeader::kPipeSize); });
  return start && byte_order_of(*start);
}

bool names_stream(const Path& path) {
  std::error_code reported_on_creating;
  return descriptor_named(path) || is_other(status(path, reported_on_creating));
}

Descriptor open_stream(const Path& path) {
  if (const auto number = descriptor_named(path))
    return Descriptor::duplicate(static_cast<int>(*number));
  return names_stream(path) ? Descriptor::open(path, O_WRONLY) : Descriptor();
}

}  // namespace perfref
