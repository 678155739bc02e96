#include "fuzz/mutator/variation.h"

namespace perfref::fuzz {

u64 Variation::number(u64 value, size_t width) {
  const u64 most = UINT64_MAX >> (64 - 8 * width);
  const u64 bit = u64{1} << choices.index(8 * width);
  const u64 step = choices.one_of<u64>({1, 1, 4, 8, 8, 16}) * choices.between(1, 2);
  const u64 other = choices.one_of<u64>({
      0,
      choices.up_to(4),
      choices.up_to(100),
      value + step,
      value - step,
      value ^ bit,
      bit - 1,
      most + 1 - step,
      most / 2 + choices.up_to(1),
      value + (most / choices.one_of<u64>({4, 8, 16, 24}) + 1),  // Times an item's size, it wraps.
  });
  return other & most;
}

void Variation::number_at(u8* field, size_t width, ByteOrder order) {
  const std::span<u8> digits(field, width);
  if (order == ByteOrder::big) std::ranges::reverse(digits);
  u64 value = 0;
  for (size_t i = 0; i < width; ++i) value |= u64{digits[i]} << 8 * i;
  if (engine_ != nullptr && choices.one_in(5)) {
    engine_(field, width, width);
  } else {
    value = number(value, width);
    for (size_t i = 0; i < width; ++i) digits[i] = static_cast<u8>(value >> 8 * i);
  }
  if (order == ByteOrder::big) std::ranges::reverse(digits);
}

// Fixed arrays in parsers tend to hold a power of two, give or take one.
size_t Variation::length(size_t size) {
  const size_t near_power =
      (size_t{1} << choices.index(choices.one_in(4) ? 13 : 7)) + choices.index(3) - 1;
  return choices.one_of<size_t>(
      {0, size / 2, size - std::min<size_t>(size, 1), size + 1, size + 8, near_power});
}

void Variation::bytes(Buffer& bytes, size_t most) {
  if (most == 0) return bytes.clear();
  const size_t size = std::min(bytes.size(), most);
  if (engine_ != nullptr) {
    bytes.resize(std::min(most, size + 64));
    return bytes.resize(engine_(bytes.data(), size, bytes.size()));
  }
  const auto width = choices.one_of<size_t>({1, 2, 4, 8});
  if (size < width || choices.one_in(4)) return bytes.resize(std::min(most, length(size)), 'A');
  bytes.resize(size);
  number_at(&bytes[choices.index(size / width) * width], width, ByteOrder::little);
}

}  // namespace perfref::fuzz
