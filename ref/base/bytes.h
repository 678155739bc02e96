// Integers, byte spans, and moving one to and from the other in either byte order.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace perfref {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i32 = std::int32_t;
using i64 = std::int64_t;
using std::size_t;

using Bytes = std::span<const u8>;
using Buffer = std::vector<u8>;
using ByteOrder = std::endian;

inline constexpr size_t kKiB = 1024;
inline constexpr size_t kMiB = 1024 * kKiB;

template <class T>
T byte_swapped(T value) {
  if constexpr (std::is_enum_v<T>) {
    return T{std::byteswap(std::to_underlying(value))};
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<T>(std::byteswap(std::bit_cast<u64>(value)));
  } else {
    return std::byteswap(value);
  }
}

// Nothing in a recording can be assumed to be aligned.
template <class T>
T load(const u8* from, ByteOrder order) {
  T value{};
  std::memcpy(&value, from, sizeof value);
  return order == ByteOrder::native ? value : byte_swapped(value);
}

template <class T>
void store(u8* to, T value, ByteOrder order) {
  if (order != ByteOrder::native) value = byte_swapped(value);
  std::memcpy(to, &value, sizeof value);
}

constexpr u64 round_up(u64 size, u64 unit) { return (size + unit - 1) / unit * unit; }

// Sizes come from files, so their sums and products must not wrap round to something plausible.
constexpr u64 saturating_add(u64 a, u64 b) { return a + b < a ? UINT64_MAX : a + b; }
constexpr u64 saturating_multiply(u64 a, u64 b) {
  u64 product = 0;
  return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

inline bool all_zero(Bytes bytes) {
  return std::ranges::all_of(bytes, [](u8 byte) { return byte == 0; });
}

inline void append(Buffer& to, Bytes bytes) { to.insert(to.end(), bytes.begin(), bytes.end()); }

// The first `count` bytes, or all of them if there are fewer.
inline Bytes at_most(Bytes bytes, u64 count) {
  return bytes.first(static_cast<size_t>(std::min<u64>(count, bytes.size())));
}

inline Bytes as_bytes(std::string_view text) {
  return {reinterpret_cast<const u8*>(text.data()), text.size()};
}

inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace perfref
