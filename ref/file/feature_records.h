#pragma once

#include "perfref/format/record.h"

namespace perfref {

// Appends the records that carry a feature in a pipe. Throws a Failure if it is too large for them.
void append_feature_records(FeatureId id, Bytes section, const Context& context, Buffer& out);

// Whether the feature's presence is all that it says. Any other means nothing without a body.
constexpr bool is_flag(FeatureId id) {
  return id == FeatureId::branch_stack || id == FeatureId::stat;
}

// Nothing for any record but a HEADER_FEATURE, for an end marker, and for an impossible id.
std::optional<FeatureId> carried_feature(const RawRecord& record, ByteOrder order);

// A record may be padded, and a section may not.
Buffer without_padding(FeatureId id, Bytes section, const Context& context);

bool fits_in_record(Bytes section);

// Whether every perf takes the feature as a record in a file's data section.
bool travels_in_any_file(FeatureId id, Bytes section);

}  // namespace perfref
