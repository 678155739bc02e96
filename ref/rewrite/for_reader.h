// Makes a recording into one that a given reader takes. docs/readers.md lists the changes.
#pragma once

#include "perfref/check/profiles.h"
#include "perfref/rewrite/stage.h"

namespace perfref {

// These come before any other stage.
Stages stages_for(const Profile& reader);

// The byte order to write, unless it stays. Throws a Failure if no reader takes the one asked for.
std::optional<ByteOrder> order_for(const Profile& reader, Layout layout, ByteOrder present,
                                   std::optional<ByteOrder> asked, Ledger& ledger);

// Notes as harm whatever the reader would still trip on in the finished output.
void audit(const Report& of_output, const Profile& reader, Ledger& ledger);

}  // namespace perfref
