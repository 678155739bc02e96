// Taking apart the text of flags, and of files in /proc and /sys.
#pragma once

#include <optional>

#include "perfref/base/bytes.h"
#include "perfref/base/descriptor.h"

namespace perfref {

// These are empty if the file cannot be read, as the kernel hides many from ordinary users.
std::string content_of(const Path& path);
std::vector<std::string> lines_of(const Path& path);
std::string first_line_of(const Path& path);
std::string field_of(const Path& path, std::string_view key);  // From the first "KEY: VALUE".
std::vector<Path> entries_of(const Path& directory);           // Sorted.
std::vector<pid_t> tasks_in(const Path& directory);            // Its entries that are numbers.

// Of events, PMUs and terms.
inline constexpr std::string_view kNameLetters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";

// Removes and returns what precedes the separator, and drops that too.
std::string_view take_until(std::string_view& text, char separator);
std::string_view trimmed(std::string_view text);
bool same_but_for_case(std::string_view a, std::string_view b);

// All of the text must be the number. A leading 0x makes it hexadecimal.
std::optional<u64> parse_number(std::string_view text, int base = 10);

}  // namespace perfref
