#pragma once

#include "perfref/format/metadata.h"
#include "perfref/text/json_reader.h"

namespace perfref {

// Encodes the record that a line describes, with its overrides. Throws a Failure.
Buffer encode_record_line(JsonReader& line, RecordType type, const Metadata& metadata);

}  // namespace perfref
