// The vocabulary of layouts.
//
// A layout is a plain struct whose `describe` names its fields in wire order, with ordinary `if`s
// for the optional ones. Decoding, encoding, JSON and diagnostics are each an `io` that visits it:
//
//   io.field(name, number)               an integer or double of the member's own width
//   io.hex(name, number)                 the same, for an address or a mask
//   io.flags(name, word, names)          a u64 of named bits
//   io.bitfield(name, word, names)       the same, declared in C as bit-fields
//   io.count(name, Width{}, n)           the number of items or bytes of a later field; returns it
//   io.items(name, list, n)              n numbers, strings or layouts
//   io.bytes(name, bytes, n)             n opaque bytes
//   io.reserved(name, bytes, n)          n bytes that mean nothing
//   io.text(name, text, unit, n)         text, filled with zeros to a multiple of `unit`
//   io.group(name, layout)               a nested layout
//   io.deduced(name, flag, test)         a variation that only the bytes ahead reveal; returns it
//   io.padding(name, bytes, unit)        whatever is left over; usually zeros up to `unit`
//   io.hold_back(n)                      makes the next padding end n bytes early
//   io.switch_order(order)               for a part that declares its own byte order
//
// `io.context` holds what a layout depends on beyond its own bytes.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "perfref/base/cursor.h"

namespace perfref {

using Name = std::string_view;

enum class Dialect : u8 { perf, simpleperf, hiperf };

struct Event;

struct Context {
  ByteOrder order = ByteOrder::native;
  Dialect dialect = Dialect::perf;
  u16 misc = 0;                  // Of the record being visited.
  const Event* event = nullptr;  // The one that the record belongs to.
  u32 cpus_available = 0;
  u32 cpus_online = 0;
  u32 attr_slot = 0;  // These two pass from the head of a feature to its entries.
  u32 schedstat_version = 0;
  bool skims = false;  // A decoder then steps over texts and bulky lists, and leaves them empty.
};

// A number of items or bytes, or as many as there are.
struct Extent {
  constexpr Extent() = default;
  constexpr Extent(u64 number) : count(number), open(false) {}  // NOLINT(*-explicit-*)

  u64 count = 0;
  bool open = true;
};
inline constexpr Extent kToEnd;

struct Flag {
  Name name;
  int width = 1;
};
using Flags = std::span<const Flag>;

// A big-endian compiler allocates bit-fields from the top bit down. These convert between its
// word and ours, in which the first field is always lowest.
u64 from_big_endian_bitfield(u64 word, Flags fields);
u64 to_big_endian_bitfield(u64 word, Flags fields);

struct Text {
  Text() = default;
  Text(std::string text) : value(std::move(text)) {}  // NOLINT(*-explicit-*)
  Text(const char* text) : value(text) {}             // NOLINT(*-explicit-*)

  // Splits a field's bytes into value and fill. A `unit` of 0 stands for text that has no NUL.
  void assign(Bytes field, size_t unit);
  [[nodiscard]] u64 usual_fill(size_t unit) const {
    return unit == 0 ? 0 : round_up(value.size() + 1, unit) - value.size();
  }
  [[nodiscard]] u64 wire_size(size_t unit) const {
    return value.size() + (fill ? fill->size() : usual_fill(unit));
  }

  std::string value;
  std::optional<std::string> fill;  // From the NUL on, if that is not the usual run of zeros.
};

// A run of u64 that stays where it is, in the byte order that it has there.
class Words {
 public:
  Words() = default;
  Words(Bytes bytes, ByteOrder order) : bytes_(bytes), order_(order) {}
  explicit Words(std::span<const u64> words)
      : bytes_(reinterpret_cast<const u8*>(words.data()), words.size_bytes()) {}

  [[nodiscard]] size_t size() const { return bytes_.size() / sizeof(u64); }
  [[nodiscard]] bool empty() const { return bytes_.empty(); }
  u64 operator[](size_t index) const { return load<u64>(&bytes_[index * sizeof(u64)], order_); }

  // The index of the first word from `start` on that passes the test, or else the size.
  [[nodiscard]] size_t find(size_t start, auto test) const {
    const auto search = [&](ByteOrder order) {
      const u8* word = bytes_.data() + start * sizeof(u64);
      const u8* end = bytes_.data() + bytes_.size();
      while (word != end && !test(load<u64>(word, order))) word += sizeof(u64);
      return static_cast<size_t>(word - bytes_.data()) / sizeof(u64);
    };
    return order_ == ByteOrder::little ? search(ByteOrder::little) : search(ByteOrder::big);
  }

 private:
  Bytes bytes_;
  ByteOrder order_ = ByteOrder::native;
};

// A count of the given width, then that many items.
template <class Width>
void counted_items(auto& io, Name name, auto& list) {
  io.items(name, list, io.count(name, Width{}, list.size()));
}

template <class Width>
void counted_bytes(auto& io, Name name, Bytes& bytes) {
  io.bytes(name, bytes, io.count(name, Width{}, bytes.size()));
}

template <class Width>
void counted_text(auto& io, Name name, Text& text, size_t unit) {
  io.text(name, text, unit, io.count(name, Width{}, text.wire_size(unit)));
}

// The string of feature sections. perf rounds its length up to 64, and reads any length.
inline constexpr size_t kStringUnit = 64;
void feature_string(auto& io, Name name, Text& text) {
  counted_text<u32>(io, name, text, kStringUnit);
}

// The text of records, which ends at the next multiple of 8 after its NUL.
void record_text(auto& io, Name name, Text& text) { io.text(name, text, 8, kToEnd); }

// A C array of characters.
void char_array(auto& io, Name name, Text& text, size_t size) { io.text(name, text, size, size); }

// Visits one item of a list.
template <class T>
void describe_item(auto& io, T& item) {
  if constexpr (std::is_arithmetic_v<T>) {
    io.field({}, item);
  } else if constexpr (std::is_same_v<T, Text>) {
    feature_string(io, {}, item);
  } else {
    io.group({}, item);
  }
}

// Tests for `deduced`. Fewer than 8 bytes may be the padding of a record.
inline bool nothing_ahead(const Cursor& ahead) { return ahead.remaining() == 0; }
inline bool no_word_ahead(const Cursor& ahead) { return ahead.remaining() < sizeof(u64); }

// The layout of whatever has no fields, and of whatever is unknown.
struct Empty {
  void describe(auto& /*io*/) {}
};

struct Opaque {
  Bytes data;

  void describe(auto& io) { io.bytes("data", data, kToEnd); }
};

}  // namespace perfref
