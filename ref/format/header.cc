#include "perfref/format/header.h"

#include "perfref/format/feature.h"

namespace perfref {
namespace {

size_t unknown_features(const FeatureSet& features) {
  size_t unknown = 0;
  for (size_t id = 0; id < features.size(); ++id) {
    const auto known_to = [&](Dialect dialect) {
      return feature_kinds(dialect).by_id(FeatureId{id}) != nullptr;
    };
    if (features[id] && !known_to(Dialect::simpleperf) && !known_to(Dialect::hiperf)) ++unknown;
  }
  return unknown;
}

}  // namespace

// The bitmap is an array of the producer's `long`. A big-endian machine with 32-bit words has the
// halves of each u64 the other way round, and nothing in the header says so.
FeatureSet FileHeader::features(ByteOrder order) const {
  FeatureSet wide;
  FeatureSet narrow;
  for (size_t i = 0; i < bitmap.size(); ++i) {
    wide |= FeatureSet(bitmap[i]) << 64 * i;
    narrow |= FeatureSet(std::rotl(bitmap[i], 32)) << 64 * i;
  }
  if (order == ByteOrder::little || wide[static_cast<size_t>(FeatureId::hostname)]) return wide;
  return unknown_features(narrow) < unknown_features(wide) ? narrow : wide;
}

Name layout_name(Layout layout) {
  return std::to_array<Name>({"file", "pipe", "dir"}).at(static_cast<size_t>(layout));
}

Name order_name(ByteOrder order) { return order == ByteOrder::big ? "big" : "little"; }

Name dialect_name(Dialect dialect) {
  return std::to_array<Name>({"perf", "simpleperf", "hiperf"}).at(static_cast<size_t>(dialect));
}

}  // namespace perfref
