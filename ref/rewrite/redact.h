#pragma once

#include "perfref/rewrite/stage.h"

namespace perfref {

// Takes out what should not go into a public bug report. A text or a run of bytes passes only where
// it is known to be harmless, so a field that is added later is blanked.
std::unique_ptr<Stage> redact_stage();

}  // namespace perfref
