#include "perfref/base/scanning.h"

#include <charconv>
#include <fstream>
#include <sstream>

namespace perfref {

std::string content_of(const Path& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

std::vector<std::string> lines_of(const Path& path) {
  std::vector<std::string> lines;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

std::string first_line_of(const Path& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return line;
}

std::string field_of(const Path& path, std::string_view key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::string_view rest = line;
    if (trimmed(take_until(rest, ':')) == key) return std::string(trimmed(rest));
  }
  return {};
}

std::vector<Path> entries_of(const Path& directory) {
  std::vector<Path> entries;
  std::error_code vanished;
  for (std::filesystem::directory_iterator next(directory, vanished); next != end(next);
       next.increment(vanished)) {
    entries.push_back(next->path());
  }
  std::ranges::sort(entries);
  return entries;
}

std::vector<pid_t> tasks_in(const Path& directory) {
  std::vector<pid_t> tasks;
  for (const Path& entry : entries_of(directory)) {
    if (const auto id = parse_number(entry.filename().native())) {
      tasks.push_back(static_cast<pid_t>(*id));
    }
  }
  std::ranges::sort(tasks);
  return tasks;
}

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

bool same_but_for_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, [](u8 x, u8 y) { return std::tolower(x) == std::tolower(y); });
}

std::optional<u64> parse_number(std::string_view text, int base) {
  if (text.starts_with("0x")) {
    text.remove_prefix(2);
    base = 16;
  }
  u64 number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number)
                                                                  : std::nullopt;
}

}  // namespace perfref
