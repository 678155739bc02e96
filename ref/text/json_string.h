#pragma once

#include <string>
#include <string_view>

namespace perfref {

// A JSON string in ASCII, with its quotes. Bytes that are not UTF-8 become U+FFFD.
std::string to_json_string(std::string_view text);

// The text as it comes back from JSON.
std::string through_json(std::string_view text);

}  // namespace perfref
