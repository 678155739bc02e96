// Whole files, and folders that go away. All of this throws a Failure.
#pragma once

#include "perfref/base/descriptor.h"
#include "perfref/base/result.h"

namespace perfref::harness {

std::string read_file(const Path& path);

// The file appears whole or not at all, with the mode that the umask gives. "-" is standard output.
void write_file(const Path& path, std::string_view content);

// The regular files in a folder, by name. None if there is no such folder.
std::vector<Path> files_in(const Path& folder);

class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  [[nodiscard]] const Path& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ / name; }

 private:
  Path path_;
};

}  // namespace perfref::harness
