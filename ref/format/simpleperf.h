// The dialect of Android's simpleperf.
//
// Beyond the layouts here: it compresses without the COMPRESSED feature, keeps tracing data in
// records or not at all, pads an attr's slot without changing its size, and gives a record with an
// unknown id to the first event.
#pragma once

#include "perfref/format/feature_bodies.h"
#include "perfref/format/kind.h"

namespace perfref::simpleperf {

inline constexpr u32 kFirstType = 32769;
inline constexpr u32 kSplitType = 32772;
inline constexpr u32 kSplitEndType = 32773;
inline constexpr u32 kEventIdType = 32774;
inline constexpr u32 kLastType = 32778;
inline constexpr u64 kMetaInfoFeature = 129;

// In its own records, `misc` is the upper half of the size.
constexpr bool is_wide(u32 type) { return type >= kFirstType && type <= kLastType; }

struct KernelSymbols {
  Text kallsyms;

  void describe(auto& io) { counted_text<u32>(io, "kallsyms", kallsyms, 0); }
};

struct Dso {
  u64 dso_type = 0;
  u64 id = 0;
  u64 min_vaddr = 0;
  Text name;

  void describe(auto& io) {
    io.field("dso_type", dso_type);
    io.field("id", id);
    io.hex("min_vaddr", min_vaddr);
    record_text(io, "name", name);
  }
};

struct Symbol {
  u64 addr = 0;
  u64 len = 0;
  u64 dso_id = 0;
  Text name;

  void describe(auto& io) {
    io.hex("addr", addr);
    io.hex("len", len);
    io.field("dso_id", dso_id);
    record_text(io, "name", name);
  }
};

// Gives events more ids in mid-stream.
struct EventIds {
  struct Entry {
    u64 event = 0;
    u64 id = 0;

    void describe(auto& io) {
      io.field("event", event);
      io.field("id", id);
    }
  };

  std::vector<Entry> entries;

  void describe(auto& io) { counted_items<u64>(io, "entries", entries); }
};

struct Callchain {
  TaskId task;
  u64 chain_type = 0;
  u64 time = 0;
  Words ips;
  Words sps;

  void describe(auto& io) {
    task.describe(io);
    io.field("chain_type", chain_type);
    io.field("time", time);
    counted_items<u64>(io, "ips", ips);
    io.items("sps", sps, ips.size());
  }
};

// UNWINDING_RESULT and DEBUG. What follows the time varies by release.
struct Timed {
  u64 time = 0;
  Bytes data;

  void describe(auto& io) {
    io.field("time", time);
    io.bytes("data", data, kToEnd);
  }
};

// Unlike perf's, this tracing data lies inside its record.
struct InlineTracingData {
  Bytes data;

  void describe(auto& io) { counted_bytes<u32>(io, "data", data); }
};

// FILE and FILE2: the symbols of each file, in a form that changed between releases.
struct Files {
  struct Entry {
    Bytes data;

    void describe(auto& io) { counted_bytes<u32>(io, "data", data); }
  };

  std::vector<Entry> entries;

  void describe(auto& io) { io.items("entries", entries, kToEnd); }
};

struct MetaInfo {
  struct Entry {
    Text key;
    Text value;

    void describe(auto& io) {
      io.text("key", key, 1, kToEnd);
      io.text("value", value, 1, kToEnd);
    }
  };

  std::vector<Entry> entries;

  void describe(auto& io) { io.items("entries", entries, kToEnd); }
};

// Has no count, unless perf has rewritten the file.
struct UncountedAuxtraceIndex {
  bool has_count = false;
  AuxtraceIndex index;

  void describe(auto& io) {
    const auto odd_words = [](const Cursor& ahead) { return ahead.remaining() / 8 % 2 == 1; };
    if (io.deduced("has_count", has_count, odd_words)) {
      index.describe(io);
    } else {
      io.items("entries", index.entries, kToEnd);
    }
  }
};

template <class Row>
inline constexpr auto kRecords = std::to_array<Row>({
    {66, "HEADER_TRACING_DATA", kLayout<InlineTracingData>},
    {kFirstType, "SIMPLEPERF_KERNEL_SYMBOL", kLayout<KernelSymbols>},
    {32770, "SIMPLEPERF_DSO", kLayout<Dso>},
    {32771, "SIMPLEPERF_SYMBOL", kLayout<Symbol>},
    {kSplitType, "SIMPLEPERF_SPLIT", kLayout<Opaque>},
    {kSplitEndType, "SIMPLEPERF_SPLIT_END", kLayout<Empty>},
    {kEventIdType, "SIMPLEPERF_EVENT_ID", kLayout<EventIds>},
    {32775, "SIMPLEPERF_CALLCHAIN", kLayout<Callchain>},
    {32776, "SIMPLEPERF_UNWINDING_RESULT", kLayout<Timed>},
    {32777, "SIMPLEPERF_TRACING_DATA", kLayout<InlineTracingData>},
    {kLastType, "SIMPLEPERF_DEBUG", kLayout<Timed>},
});

template <class Row>
inline constexpr auto kFeatures = std::to_array<Row>({
    {18, "AUXTRACE", kLayout<UncountedAuxtraceIndex>},
    {128, "SIMPLEPERF_FILE", kLayout<Files>},
    {kMetaInfoFeature, "SIMPLEPERF_META_INFO", kLayout<MetaInfo>},
    {130, "SIMPLEPERF_DEBUG_UNWIND", kLayout<Opaque>},
    {131, "SIMPLEPERF_DEBUG_UNWIND_FILE", kLayout<Opaque>},
    {132, "SIMPLEPERF_FILE2", kLayout<Files>},
    {133, "SIMPLEPERF_ETM_BRANCH_LIST", kLayout<Opaque>},
    {134, "SIMPLEPERF_INIT_MAP", kLayout<Opaque>},
});

// Whether a feature gives simpleperf away. Its oldest releases have no features of their own.
inline bool is_signature(u64 feature, Bytes body, ByteOrder order) {
  Cursor cursor(body, order);
  if (feature == 11) {
    cursor.read<u32>();
    const std::string_view program = as_text(cursor.take(cursor.read<u32>()));
    return program.substr(program.rfind('/') + 1).starts_with("simpleperf");
  }
  if (feature == 128 || feature == 132) {
    while (cursor.remaining() > 0) cursor.take(cursor.read<u32>());
    return !cursor.failed() && !all_zero(body);
  }
  return feature == kMetaInfoFeature && as_text(body).contains("simpleperf_version");
}

}  // namespace perfref::simpleperf
