// Writes a sound recording again: in another form, cut down, or without its private parts.
#pragma once

#include "perfref/check/check.h"
#include "perfref/check/profiles.h"
#include "perfref/rewrite/cut.h"
#include "perfref/rewrite/feed.h"

namespace perfref {

struct ConvertOptions {
  FormRequest form;
  std::optional<ByteOrder> order;
  Selection selection;
  const Profile* reader = nullptr;  // That is to take the output.
  bool redact = false;
  bool force = false;  // Go on where samples would be lost or misread.
};

// Fails at the input's first fault. After that, or if the ledger refuses, the output is incomplete.
// A file or a directory may be opened again, for a second pass.
Result<Ledger> convert(const OpenInput& open_input, const ConvertOptions& options,
                       const OpenRecording& open_output, const ProgressHandler& progress = {});

}  // namespace perfref
