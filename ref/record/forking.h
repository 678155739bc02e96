#pragma once

#include <functional>

#include "perfref/base/descriptor.h"

namespace perfref {

// Forks, and joins the two processes by a socket that closes on exec. The child reads its end as
// empty once the parent is gone. `child` must not return. Throws a Failure.
pid_t fork_with_line(Descriptor& line, const std::function<void(const Descriptor&)>& child);

}  // namespace perfref
