// The headers of the file and pipe layouts.
#pragma once

#include <bitset>

#include "perfref/format/feature_bodies.h"

namespace perfref {

enum class Layout : u8 { file, pipe, directory };

inline constexpr u64 kMagic = 0x32454c4946524550;            // "PERFILE2", when little-endian.
inline constexpr std::string_view kFirstMagic = "PERFFILE";  // Says nothing of the byte order.

using FeatureSet = std::bitset<256>;

struct FileHeader {
  static constexpr u64 kPipeSize = 16;
  static constexpr u64 kSizeWithoutFeatures = 72;
  static constexpr u64 kSize = 104;
  static constexpr u64 kSectionSize = 16;
  static constexpr size_t kEventTypeSize = 72;  // An id, then a name.

  u64 magic = kMagic;
  u64 size = kSize;
  u64 attr_size = 0;  // Of an entry of the attr table: an attr, then the section of its ids.
  Section attrs;
  Section data;
  Section event_types;  // Obsolete.
  std::vector<u64> bitmap = std::vector<u64>(4);

  void describe(auto& io) {
    io.hex("magic", magic);
    io.field("size", size);
    if (size == kPipeSize) return;
    io.field("attr_size", attr_size);
    io.group("attrs", attrs);
    io.group("data", data);
    io.group("event_types", event_types);
    if (size != kSizeWithoutFeatures) io.items("features", bitmap, 4);
  }

  // The feature table follows the data at once, with a Section for each of these, in order.
  [[nodiscard]] FeatureSet features(ByteOrder order) const;
  void add_feature(size_t id) { bitmap.at(id / 64) |= u64{1} << id % 64; }
};

Name layout_name(Layout layout);
Name order_name(ByteOrder order);
Name dialect_name(Dialect dialect);

}  // namespace perfref
