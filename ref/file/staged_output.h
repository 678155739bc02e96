#pragma once

#include "perfref/file/sink.h"

namespace perfref {

// A recording under a temporary name beside its path. Until `commit`, whatever has that path stays
// as it is, and destruction leaves nothing behind. All of this throws a Failure.
class StagedOutput {
 public:
  StagedOutput(const Path& path, bool is_directory);
  StagedOutput(const StagedOutput&) = delete;
  StagedOutput& operator=(const StagedOutput&) = delete;
  ~StagedOutput();

  // Also works after `commit`, for a directory's later files.
  [[nodiscard]] Output output();

  [[nodiscard]] const Path& present_path() const { return current_; }
  // The file that holds the header.
  [[nodiscard]] Path main_file() const { return is_directory_ ? current_ / "data" : current_; }

  enum class Earlier : u8 { replace, keep_as_old };
  void commit(Earlier earlier);

 private:
  Path path_;
  Path current_;
  bool is_directory_;
};

// Whether a file, or the main file of a directory, starts as a recording does.
bool is_recording(const Path& path);

// A stream must be written where it is. It is "-" for standard output, a name for a descriptor such
// as /dev/stdout, a device or a named pipe.
bool names_stream(const Path& path);
Descriptor open_stream(const Path& path);  // Nothing for any other path.

}  // namespace perfref
