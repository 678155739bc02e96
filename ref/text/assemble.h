// The reverse of `dump`. docs/text-format.md describes the text.
#pragma once

#include "perfref/base/result.h"
#include "perfref/file/staged_output.h"

namespace perfref {

// Called once, when the text has said whether it is a directory.
using OpenOutput = std::function<StagedOutput&(bool is_directory)>;

// The caller commits the output. An error names the line, and the key if there is one.
Status assemble(Source& text, const OpenOutput& open_output);

}  // namespace perfref
