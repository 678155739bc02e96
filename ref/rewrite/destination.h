// The last stage. It hands everything to the writer, and adds what the form itself needs.
#pragma once

#include "perfref/file/sink.h"
#include "perfref/rewrite/stage.h"

namespace perfref {

// Called once, when the layout is settled.
using OpenRecording = std::function<Output(Layout)>;

// How the input was laid out.
struct Origin {
  Layout layout = Layout::file;
  std::vector<u64> part_sizes;  // Of data.0, data.1 and so on.
};

// It writes nothing more once the ledger refuses.
std::unique_ptr<Stage> destination(OpenRecording open, Origin origin);

}  // namespace perfref
