// Taking apart what programs print and what people type.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace perfref::conform {

// The pieces between any of the separators, other than empty ones and a leading BOM.
inline std::vector<std::string> pieces_of(std::string_view text, std::string_view separators) {
  if (text.starts_with("\ufeff")) text.remove_prefix(3);
  std::vector<std::string> pieces;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of(separators), text.size());
    if (end != 0) pieces.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

inline std::vector<std::string> words_of(std::string_view text) {
  return pieces_of(text, " \t\r\n");
}

inline std::string shortened(std::string_view text, size_t most) {
  return text.size() <= most ? std::string(text) : std::string(text.substr(0, most)) + "...";
}

inline bool holds(const auto& items, const auto& item) {
  return std::find(items.begin(), items.end(), item) != items.end();
}

}  // namespace perfref::conform
