// A recording as JSON Lines. docs/text-format.md describes them.
#pragma once

#include <set>

#include "perfref/file/reader.h"

namespace perfref {

struct DumpOptions {
  struct Range {
    u64 first = 0;
    u64 last = UINT64_MAX;

    [[nodiscard]] bool holds(u64 value) const { return value >= first && value <= last; }
  };

  // With any of these four, records are shown without the compression around them.
  std::set<RecordType> types;  // Empty for all.
  std::optional<Range> records;
  std::optional<Range> time;  // Records without a time are kept.
  bool time_order = false;

  bool offsets = false;  // Adds each record's number and place.
};

// Hands over whole lines, many at a time. `print` may throw a Failure. The result is that, or
// else the recording's first fault; all that could be read has been printed either way.
Status dump(Reader& reader, const DumpOptions& options,
            const std::function<void(std::string_view)>& print);

}  // namespace perfref
