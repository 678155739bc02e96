// Text from a file or a program stays text wherever it is shown.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace perfref {

// For HTML and XML, between tags or in quotes. What neither can hold becomes U+FFFD.
std::string as_markup(std::string_view text);

// Words that bash reads back as they are, on one line that is safe to show in a terminal.
std::string as_shell_word(std::string_view word);
std::string as_command_line(std::span<const std::string> words);

}  // namespace perfref
