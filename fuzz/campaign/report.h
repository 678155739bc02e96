// A campaign's ledger, for people.
#pragma once

#include "fuzz/campaign/ledger.h"

namespace perfref::fuzz {

std::string report_page(const Ledger& ledger);
std::string report_text(const Ledger& ledger);

// Such as "3 finds in 1.2M runs and 2 h 05 min of CPU time".
std::string headline(const Ledger& ledger);
std::string duration_text(double seconds);

}  // namespace perfref::fuzz
