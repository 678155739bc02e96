#pragma once

#include "perfref/file/staged_output.h"

namespace perfref::cli {

// A command's output, which appears whole or not at all. It may be "-", a device or a named pipe.
class OutputFile {
 public:
  OutputFile(const Path& path, bool is_directory);

  StagedOutput& staged() { return staged_; }
  void commit();

 private:
  Descriptor stream_;
  StagedOutput staged_;
};

// Throws a Failure if the output is one of the inputs, or lies within one, or the other way round.
void refuse_to_overwrite(const std::vector<std::string>& inputs, const Path& output);

}  // namespace perfref::cli
