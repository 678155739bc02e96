// What a signal must not leave behind.
#pragma once

#include "perfref/base/descriptor.h"

namespace perfref::cli {

// From now on, a signal that ends the program first removes this recording, a file or a directory.
// A limit on the size of files then makes a write fail, in place of ending the program.
void remove_on_signal(const Path& temporary);

// Does that now. A signal's handler may call it.
void remove_temporary();

// Ctrl-C is how a recorder at the other end of a pipe is stopped, and then its last records are
// still to come.
void outlast_one_interrupt();

}  // namespace perfref::cli
