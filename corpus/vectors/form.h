// The matrix: one text in each layout, byte order, type of compressed record and way of chunking.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace perfref::vectors {

// Takes and returns lines that each start with the key "type". A form is words joined by hyphens,
// such as "pipe-big-z83-split"; docs/vectors.md lists them. Throws a Failure.
std::vector<std::string> in_form(std::vector<std::string> lines, std::string_view form);

}  // namespace perfref::vectors
