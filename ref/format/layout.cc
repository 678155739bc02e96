#include "perfref/format/layout.h"

namespace perfref {
namespace {

u64 reverse_bits(u64 word) {
  word = (word >> 1 & 0x5555555555555555) | (word & 0x5555555555555555) << 1;
  word = (word >> 2 & 0x3333333333333333) | (word & 0x3333333333333333) << 2;
  word = (word >> 4 & 0x0f0f0f0f0f0f0f0f) | (word & 0x0f0f0f0f0f0f0f0f) << 4;
  return byte_swapped(word);
}

// Reversing a word puts each field in its place, but leaves the wide ones backwards.
u64 reverse_within_fields(u64 word, Flags fields) {
  int shift = 0;
  for (const Flag& field : fields) {
    if (field.width > 1) {
      const u64 mask = ((u64{1} << field.width) - 1) << shift;
      const u64 reversed = reverse_bits((word & mask) >> shift) >> (64 - field.width);
      word = (word & ~mask) | reversed << shift;
    }
    shift += field.width;
  }
  return word;
}

}  // namespace

void Text::assign(Bytes field, size_t unit) {
  value.assign(as_text(field).substr(0, as_text(field).find('\0')));
  const Bytes rest = field.subspan(value.size());
  fill.reset();
  if (rest.size() != usual_fill(unit) || !all_zero(rest)) fill.emplace(as_text(rest));
}

u64 from_big_endian_bitfield(u64 word, Flags fields) {
  return reverse_within_fields(reverse_bits(word), fields);
}

u64 to_big_endian_bitfield(u64 word, Flags fields) {
  return reverse_bits(reverse_within_fields(word, fields));
}

}  // namespace perfref
