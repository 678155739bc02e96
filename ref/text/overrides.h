// Changes made to bytes after they are encoded, so that broken files can be written as text.
#pragma once

#include "perfref/format/header.h"
#include "perfref/text/json_reader.h"

namespace perfref {

// Shows a trace through the layout of some bytes.
using Retrace = std::function<void(Trace&)>;

// Writes each value of a "set" object over the field that its key names. Throws a Failure.
void apply_overrides(const Json& set, Buffer& bytes, ByteOrder order, const Retrace& retrace);

// Those that concern what the writer lays out, and so must wait until it has finished the file.
class LateEdits {
 public:
  enum class Target : u8 { header, attr_entry, feature_entry, patch, truncate };

  struct Edit {
    Target target = Target::header;
    u64 line = 0;
    i64 where = 0;  // The attr's index, the feature's id, or an offset; from the end if negative.
    Json set;
    Buffer bytes;
  };

  void add(Edit edit) { edits_.push_back(std::move(edit)); }

  // Throws a Failure, with `line` set to that of the edit.
  void apply(const Path& file, ByteOrder order, u64& line) const;

 private:
  std::vector<Edit> edits_;
};

}  // namespace perfref
