#pragma once

#include "perfref/base/result.h"
#include "perfref/record/options.h"

namespace perfref {

struct RecordSummary {
  u64 samples = 0;
  u64 lost = 0;      // Samples that the kernel dropped. Before Linux 6.0, records of any type.
  u64 bytes_in = 0;  // The size that the recording would have without compression.
  u64 bytes_written = 0;
  int exit_status = 0;  // Of the command.
};

// Records until the command or the attached tasks end, or until a signal says to stop. It forks and
// takes over signals, so call it while the process has one thread. An earlier recording is
// untouched unless the command started; after a later failure, the output is readable up to there.
Result<RecordSummary> record(const RecordOptions& options);

}  // namespace perfref
