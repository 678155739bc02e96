// The most that perfref takes. Each is far above what real recordings hold: see docs/limits.md.
#pragma once

#include "perfref/base/bytes.h"

namespace perfref::limits {

inline constexpr u64 kEvents = 65536;
inline constexpr u64 kAttrBytes = 4096;
inline constexpr u64 kIds = u64{1} << 22;
inline constexpr u64 kListItems = u64{1} << 20;   // In one record or feature, all lists together.
inline constexpr u64 kFeatureBytes = 256 * kMiB;  // All features together.
inline constexpr u64 kWideRecordBytes = 64 * kMiB;
inline constexpr int kZstdWindowLog = 27;
inline constexpr u64 kTextLineBytes = 64 * kMiB;
inline constexpr int kTextNesting = 16;

}  // namespace perfref::limits
