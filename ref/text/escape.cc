#include "perfref/text/escape.h"

#include <cctype>

#include "perfref/base/finding.h"
#include "perfref/text/json_string.h"

namespace perfref {

std::string as_markup(std::string_view text) {
  constexpr std::string_view kReplacement = "\ufffd";
  std::string markup;
  for (const char c : through_json(text)) {
    if (std::string_view("&<>\"'").contains(c)) {
      markup += formatted("&#{};", static_cast<int>(c));
    } else if (static_cast<u8>(c) < ' ' && c != '\n' && c != '\t') {
      markup += kReplacement;
    } else {
      markup += c;
    }
    const bool is_c1_control =
        static_cast<u8>(c) < 0xa0 && markup.ends_with(std::string{'\xc2', c});
    if (is_c1_control) markup.replace(markup.size() - 2, 2, kReplacement);
    if (markup.ends_with("\ufffe") || markup.ends_with("\uffff")) {
      markup.replace(markup.size() - kReplacement.size(), kReplacement.size(), kReplacement);
    }
  }
  return markup;
}

std::string as_shell_word(std::string_view word) {
  const auto is_plain = [](char c) {
    return std::isalnum(static_cast<u8>(c)) != 0 || std::string_view("_-+=.,:/@%").contains(c);
  };
  if ((!word.empty() && std::ranges::all_of(word, is_plain)) || word == "{}") {
    return std::string(word);
  }
  // Only bash's $'...' can spell a control character or a stray byte.
  const bool has_escapes = quote(word).find_first_of('\\') != std::string::npos &&
                           !std::ranges::all_of(word, [](char c) { return c >= ' ' && c <= '~'; });
  std::string quoted = has_escapes ? "$'" : "'";
  for (const char c : word) {
    if (has_escapes && !is_plain(c) && c != ' ') {
      quoted += formatted("\\x{:02x}", static_cast<u8>(c));
    } else if (c == '\'') {
      quoted += R"('\'')";
    } else {
      quoted += c;
    }
  }
  return quoted + "'";
}

std::string as_command_line(std::span<const std::string> words) {
  std::string line;
  for (const std::string& word : words)
    line.append(line.empty() ? "" : " ").append(as_shell_word(word));
  return line;
}

}  // namespace perfref
