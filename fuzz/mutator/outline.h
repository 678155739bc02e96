// Where the parts of one file lie. Changes made by way of it leave all else alone, damage included.
#pragma once

#include "perfref/file/container.h"

namespace perfref::fuzz {

struct Outline {
  // Of a file that does not open, nothing is known.
  explicit Outline(Bytes file);

  // The file without these bytes. The offsets and sizes in its header and tables follow.
  [[nodiscard]] Buffer without(Bytes file, Section range) const;
  [[nodiscard]] Buffer without_feature(Bytes file, size_t index) const;

  ByteOrder order = ByteOrder::little;
  std::vector<u64> sections;     // Where each pair of an offset and a size stands.
  std::vector<Section> records;  // Those outside compressed data, with their payloads.
  std::vector<Container::FeatureEntry> features;
};

}  // namespace perfref::fuzz
