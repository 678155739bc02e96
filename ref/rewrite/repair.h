// Makes a valid recording of all that is whole in a damaged one. It reads the input three times:
//
//   check    Says whether there is damage. Nothing is ever guessed about a sound recording.
//   survey   Learns the events and features that travel as records, and which zstd frames fail.
//   copy     Writes all events and features, then each record that is valid under them.
#pragma once

#include "perfref/check/check.h"
#include "perfref/rewrite/destination.h"

namespace perfref {

// Without a layout, a directory stays one and anything else becomes a file. Fails if the records
// cannot be decoded at all, and then opens no output.
Result<Ledger> repair(Input input, std::optional<Layout> layout, const OpenRecording& open_output,
                      const ProgressHandler& progress = {});

}  // namespace perfref
