// Results, for people and for CI.
#pragma once

#include "corpus/conform/results.h"

namespace perfref::conform {

// The first new failures of each topic, the stale entries, and a summary. `verbose` has every case.
std::string as_text(const Results& results, bool verbose);
std::string as_junit(const Results& results);

// For each suite, a table of implementations against topics.
std::string matrix_as_markdown(std::span<const Results> runs);
std::string matrix_as_html(std::span<const Results> runs);

}  // namespace perfref::conform
