#pragma once

#include "perfref/format/metadata.h"

namespace perfref {

// Why a record does not fit its layout: the one change to its attr that would make it fit exactly,
// as a question. Empty if there is none.
std::string guess_misfit(const RawRecord& record, const Context& context);

// Whether producers are known to leave such bytes after this record's fields.
bool is_explained(const RawRecord& record, Bytes extra, const Metadata& metadata);

// Whether these bytes are a run of known records, and nothing else.
bool are_whole_records(Bytes bytes, const Context& context);

// Whether these bytes end in a run of known records, of which at least two are samples.
bool ends_in_samples(Bytes bytes, const Context& context);

}  // namespace perfref
