// Finds a damaged file's feature table, and with it the end of the data.
#pragma once

#include "perfref/rewrite/repair_outline.h"

namespace perfref {

struct FeatureTable {
  std::optional<u64> offset;  // Nothing if there is no sign of one.
  Features features;          // Those that are whole.
};

FeatureTable find_features(Source& file, const FileHeader& header, ByteOrder order, u64 data_start,
                           Ledger& ledger);

}  // namespace perfref
