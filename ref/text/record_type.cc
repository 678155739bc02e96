#include "perfref/text/record_type.h"

#include <cctype>
#include <charconv>

namespace perfref {

std::optional<RecordType> parse_record_type(std::string_view text) {
  std::string name(text);
  for (char& c : name) c = static_cast<char>(std::toupper(static_cast<u8>(c)));
  constexpr std::string_view kPrefix = "PERF_RECORD_";
  if (name.starts_with(kPrefix)) name.erase(0, kPrefix.size());
  if (const RecordKind* kind = record_kinds(Dialect::simpleperf).by_name(name)) return kind->id;
  u32 number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return RecordType{number};
}

}  // namespace perfref
