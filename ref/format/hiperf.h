// The dialect of OpenHarmony's hiperf.
//
// Beyond the layouts here: it does not pad the text of records, writes 0 for the number of
// available CPUs, and with --dedup_stack ends a sample in a word that its attr does not mention.
#pragma once

#include "perfref/format/feature_bodies.h"
#include "perfref/format/kind.h"

namespace perfref::hiperf {

inline constexpr u64 kStackTableFeature = 197;

template <class Row>
inline constexpr auto kFeatures = std::to_array<Row>({
    {11, "CMDLINE", kLayout<StringFeature>},
    {192, "HIPERF_FILES_SYMBOL", kLayout<Opaque>},
    {193, "HIPERF_WORKLOAD_CMD", kLayout<StringFeature>},
    {194, "HIPERF_RECORD_TIME", kLayout<StringFeature>},
    {195, "HIPERF_CPU_OFF", kLayout<Opaque>},
    {196, "HIPERF_HM_DEVHOST", kLayout<StringFeature>},
    {kStackTableFeature, "HIPERF_FILES_UNISTACK_TABLE", kLayout<Opaque>},
});

// Whether a feature gives hiperf away: its time of recording, or its one-string command line.
inline bool is_signature(u64 feature, Bytes body, ByteOrder order) {
  Cursor cursor(body, order);
  const std::string_view text = as_text(cursor.take(cursor.read<u32>()));
  if (cursor.failed() || cursor.remaining() != 0 || !text.ends_with('\0')) return false;
  return feature == 194 || (feature == 11 && text.contains("hiperf"));
}

}  // namespace perfref::hiperf
