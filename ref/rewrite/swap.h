#pragma once

#include "perfref/rewrite/stage.h"

namespace perfref {

// Passes everything on in the given byte order, which is not the one that it arrives in.
std::unique_ptr<Stage> swap_stage(ByteOrder order);

}  // namespace perfref
