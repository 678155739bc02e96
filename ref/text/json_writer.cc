#include "perfref/text/json_writer.h"

#include <cmath>

#include "perfref/text/json_string.h"

namespace perfref {
namespace {

constexpr char hex_digit(u8 half) { return static_cast<char>(half + (half < 10 ? '0' : 'a' - 10)); }

// An address is too short to gain from vectors, so each of its bytes is one look-up.
constexpr auto kHexPairs = [] {
  std::array<std::array<char, 2>, 256> pairs{};
  for (u8 byte = 0; auto& pair : pairs) pair = {hex_digit(byte >> 4), hex_digit(byte++ & 15)};
  return pairs;
}();

bool needs_no_escape(std::string_view text) {
  return std::all_of(text.begin(), text.end(),
                     [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; });
}

}  // namespace

void JsonWriter::begin_line(Name type, const Context& surroundings) {
  context = surroundings;
  open({}, '{');
  word("type", type);
}

void JsonWriter::end_line() {
  if (!wire_.empty()) {
    open("wire", '{');
    for (const auto& [path, field] : wire_) bytes(path, as_bytes(field));
    close('}');
    wire_.clear();
  }
  close('}');
  out_[used_ - 1] = '\n';
}

void JsonWriter::verbatim(Name name, std::string_view json) {
  finish(put(put(start(name, json.size()), json), ","));
}

void JsonWriter::word(Name name, Name value) {
  finish(put(put(put(start(name, value.size() + 2), "\""), value), "\","));
}

void JsonWriter::numbers(Name name, std::span<const u64> values) {
  open(name, '[');
  for (const u64 value : values) number({}, value);
  close(']');
}

void JsonWriter::mark(Name name, bool is_set) {
  if (is_set) verbatim(name, "true");
}

void JsonWriter::field(Name name, double value) {
  if (std::isfinite(value) && (value != 0 || !std::signbit(value))) {
    verbatim(name, formatted("{}", value));
  } else {
    hex(name, std::bit_cast<u64>(value));
  }
}

// With the leading zeros shifted out, every value takes the same steps.
[[gnu::flatten]] void JsonWriter::hex(Name name, u64 value) {
  const int zeros = std::countl_zero(value | 1) / 4;
  std::array<u8, sizeof value> bytes{};
  store(bytes.data(), value << 4 * zeros, ByteOrder::big);
  char* to = put(start(name, 2 * sizeof value + 4), "\"0x");
  for (const u8 byte : bytes) to = std::copy_n(kHexPairs[byte].begin(), 2, to);
  finish(put(to - zeros, "\","));
}

[[gnu::flatten]] void JsonWriter::flags(Name name, u64 word, Flags names) {
  open(name, '[');
  int shift = 0;
  for (const Flag& flag : names) {
    if (word >> shift == 0) break;
    const u64 value = word >> shift & ((u64{1} << flag.width) - 1);
    shift += flag.width;
    if (value != 0 && flag.width == 1) this->word({}, flag.name);
    if (value != 0 && flag.width > 1) {
      finish(put(put(put(start({}, flag.name.size() + 2), "\""), flag.name), "="));
      digits({}, "", value, "\"");
    }
  }
  if (const u64 unnamed = word >> shift << shift; unnamed != 0) hex({}, unnamed);
  close(']');
}

void JsonWriter::bytes(Name name, Bytes value, Extent /*extent*/) {
  char* to = put(start(name, 2 * value.size() + 2), "\"");
  for (const u8 byte : value) {
    *to++ = hex_digit(byte >> 4);
    *to++ = hex_digit(byte & 15);
  }
  finish(put(to, "\","));
}

void JsonWriter::reserved(Name name, Bytes value, u64 /*size*/) {
  if (detail_ == Detail::lossless && !all_zero(value)) bytes(name, value);
}

void JsonWriter::text(Name name, const Text& text, size_t unit, Extent /*extent*/) {
  bool exact = true;
  if (needs_no_escape(text.value)) {
    word(name, text.value);
  } else {
    verbatim(name, to_json_string(text.value));
    exact = through_json(text.value) == text.value;
  }
  if (detail_ == Detail::meaning) {
    if (!exact) wire_.emplace_back(path_.of(name), text.value);
  } else if (!exact || text.fill) {
    const std::string usual(static_cast<size_t>(text.usual_fill(unit)), '\0');
    wire_.emplace_back(path_.of(name), text.value + text.fill.value_or(usual));
  }
}

void JsonWriter::padding(Name name, const std::optional<Bytes>& extra, size_t /*unit*/) {
  if (extra && (detail_ == Detail::lossless || !all_zero(*extra))) bytes(name, *extra);
}

}  // namespace perfref
