// What went wrong, and where. Every error in the library is a finding.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "perfref/base/bytes.h"
#include "perfref/base/formatted.h"

namespace perfref {

// The stable name of a kind of finding. Those about a recording have a row in check/rule_table.cc.
struct Rule {
  std::string_view id;
  bool operator==(const Rule&) const = default;
};

consteval Rule operator""_rule(const char* id, size_t size) { return {{id, size}}; }

// These two say that the work could not be done, and nothing about any recording.
inline constexpr Rule kSystemError{"system"};
inline constexpr Rule kUsageError{"usage"};
// A description that no recording can hold, or text that describes none.
inline constexpr Rule kBadInput{"input"};

struct Place {
  std::string part;                 // Which file of a directory recording.
  std::optional<u64> offset;        // In that file. For compressed data, of the wrapping record.
  std::optional<u64> inner_offset;  // In the file's decompressed stream.
  std::optional<u64> record;        // Counted from 0, in reading order.
  std::string subject;              // The record's type, or the attr or feature.
};

// A few bytes around a field.
struct Excerpt {
  Excerpt() = default;
  // `whole` starts at `whole_offset`; the field is `size` bytes at `position` within it.
  Excerpt(Bytes whole, u64 whole_offset, size_t position, size_t size);

  u64 offset = 0;
  Buffer bytes;
  size_t mark = 0;
  size_t mark_size = 0;
};

struct Finding {
  Rule rule;
  std::string message;
  Place place;
  std::string field;
  std::string found;
  std::string expected;
  std::string cause;  // Only where the evidence points to one.
  Excerpt excerpt;
};

// Such as "at 0x1a40, record 212 (SAMPLE)".
std::string to_string(const Place& place);
std::string to_string(const Finding& finding);

// Text from a file, in quotes, with whatever a terminal would act on escaped.
std::string quote(std::string_view text);
// The same, but as it is when nothing needs escaping.
std::string printable(std::string_view text);
// Such as "1 sample" or "2 samples".
std::string counted(u64 count, std::string_view noun);

std::string joined(auto&& items, std::string_view separator) {
  std::string text;
  for (std::string_view before; const auto& item : items) {
    text += formatted("{}{}", std::exchange(before, separator), item);
  }
  return text;
}

}  // namespace perfref
