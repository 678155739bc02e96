#include "perfref/cli/output_file.h"

#include <fcntl.h>

#include "perfref/base/result.h"
#include "perfref/cli/signals.h"

namespace perfref::cli {
namespace {

bool same_file(const Path& a, const Path& b) {
  std::error_code one_is_missing;
  return equivalent(a, b, one_is_missing);
}

}  // namespace

// What is meant for a stream waits in the temporary directory, and never takes its name there.
OutputFile::OutputFile(const Path& path, bool is_directory)
    : stream_(open_stream(path)),
      staged_(stream_ ? std::filesystem::temp_directory_path() / "perfref-output" : path,
              is_directory) {
  if (stream_ && is_directory) fail(kUsageError, "a directory cannot be written to a stream");
  remove_on_signal(staged_.present_path());
}

void OutputFile::commit() {
  if (!stream_) return staged_.commit(StagedOutput::Earlier::replace);
  const auto source = file_source(Descriptor::open(staged_.main_file(), O_RDONLY), "the output");
  pipe_sink(std::move(stream_), "the output")->copy(*source, 0);
}

void refuse_to_overwrite(const std::vector<std::string>& inputs, const Path& output) {
  const auto parent = [](const Path& path) {
    return path.has_parent_path() ? path.parent_path() : Path(".");
  };
  const Path target = output == "-" ? "/dev/stdout" : output;
  for (const std::string& name : inputs) {
    const Path input = name == "-" ? "/dev/stdin" : name;
    if (same_file(input, target) || same_file(input, parent(target)) ||
        same_file(parent(input), target)) {
      fail(kUsageError, "the output would overwrite the input " + printable(name),
           "Choose another name for the output.");
    }
  }
}

}  // namespace perfref::cli
