// A build id lets a reader tell whether a file is still the one that ran.
#pragma once

#include "perfref/base/bytes.h"
#include "perfref/base/descriptor.h"

namespace perfref {

// These are empty if there is none, if it cannot be read, or if it is too long for a record.
Buffer build_id_of_elf(const Path& path);
Buffer build_id_of_notes(const Path& path);  // Bare ELF notes, as /sys has for kernel and modules.

}  // namespace perfref
