// Which of perfref's own commands would help with a recording.
#pragma once

#include "perfref/check/report.h"

namespace perfref {

// Whether `perfref repair` would make a better recording of it.
bool repair_helps(const Report& report);

}  // namespace perfref
