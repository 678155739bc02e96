#pragma once

#include "perfref/format/metadata.h"
#include "perfref/rewrite/ledger.h"

namespace perfref {

// perf refuses a tracepoint that has no format. This gives the metadata's tracing data with a bare
// format for each such event, or nothing if there is none.
std::optional<Buffer> completed_tracing_data(const Metadata& metadata, const EventTable& events,
                                             Ledger& ledger);

}  // namespace perfref
