#pragma once

#include <string>

namespace perfref::test {

// The Markdown table of that name in docs/format.md, as the layouts give it.
std::string field_table(std::string_view name);

}  // namespace perfref::test
