#pragma once

#include "perfref/base/finding.h"

namespace perfref {

// What the last compressed record yielded.
struct ChunkSummary {
  u64 yield = 0;
  bool several_frames = false;
};

// Hears what a reader notices on its way.
class Listener {
 public:
  virtual ~Listener() = default;

  // Data is missing or cannot be read. The reader goes on if it can.
  virtual void on_fault(const Finding& /*fault*/) {}

  // Everything can be read, but the format does not provide for this.
  virtual void on_oddity(const Finding& /*oddity*/) {}

  virtual void on_chunk(const ChunkSummary& /*chunk*/) {}
  virtual void on_progress(u64 /*bytes_read*/) {}
};

}  // namespace perfref
