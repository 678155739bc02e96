// Compares what two recordings mean: their events, features and records. Layout, byte order,
// compression, padding, attr size and FINISHED_ROUND markers make no difference.
#pragma once

#include "perfref/file/reader.h"

namespace perfref {

struct Difference {
  std::string subject;  // An event, a feature or a record.
  std::string field;    // Empty if the subject differs as a whole.
  std::string first;    // JSON, or "absent".
  std::string second;
};

struct DiffOptions {
  // Compares records by time, and not in file order. A directory has no other order.
  bool time_order = false;
  size_t most = 10;
};

// The first differences; none if the two mean the same. Only what can be read is compared, so
// look at each reader's status afterwards.
Result<std::vector<Difference>> diff(Reader& first, Reader& second, DiffOptions options = {});

}  // namespace perfref
