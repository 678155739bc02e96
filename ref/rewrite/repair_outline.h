// All of a recording that lies around its records, and how it is found when the header lies.
#pragma once

#include "perfref/file/container.h"
#include "perfref/rewrite/ledger.h"

namespace perfref {

using Features = std::map<FeatureId, Buffer>;

struct Outline {
  Layout layout = Layout::file;
  ByteOrder order = ByteOrder::native;
  Container container;
  std::vector<HeaderAttr> events;
  Features features;
  Section data;  // Where a damaged main file has its records.

  // What the records have shown.
  bool has_samples = false;
  bool has_wide_records = false;
  bool is_compressed = false;

  // Tells fresh metadata all this, in the order in which a reader would learn it.
  void describe_to(Metadata& metadata) const;
};

Outline outline_of(const Metadata& metadata, const Container& container);

// The header says most things twice, so a wrong field can be derived from the others. Throws a
// Failure if the input is no recording. Its main file must have a size.
Outline mended_outline(const Input& input, Ledger& ledger);

}  // namespace perfref
