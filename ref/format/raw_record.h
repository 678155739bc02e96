// A record that has been framed, but not decoded.
#pragma once

#include "perfref/format/kernel_records.h"
#include "perfref/format/simpleperf.h"

namespace perfref {

// clang-format off
enum class RecordType : u32 {
  mmap = 1, lost, comm, exit, throttle, unthrottle, fork, read, sample,
  mmap2 = 10, aux, itrace_start, lost_samples, context_switch, switch_cpu_wide, namespaces,
  ksymbol = 17, bpf_event, cgroup, text_poke, aux_output_hw_id, callchain_deferred,

  header_attr = 64, header_event_type, header_tracing_data, header_build_id, finished_round,
  id_index = 69, auxtrace_info, auxtrace, auxtrace_error, thread_map, cpu_map, stat_config, stat,
  stat_round = 77, event_update, time_conv, header_feature, compressed, finished_init,
  compressed2 = 83, bpf_metadata, schedstat_cpu, schedstat_domain,
};
// clang-format on

// The known records of the kernel. Only these belong to an event, and only these have a time.
constexpr bool is_kernel_record(RecordType type) {
  return type >= RecordType::mmap && type <= RecordType::callchain_deferred;
}

// No producer has such a type.
constexpr bool is_impossible(RecordType type) {
  return type == RecordType{} || type > RecordType{UINT16_MAX};
}

constexpr bool is_compressed_record(RecordType type) {
  return type == RecordType::compressed || type == RecordType::compressed2;
}

// Some kernels overstate the size of these, so their trailer is found from the body.
constexpr bool trailer_follows_body(RecordType type) {
  return type == RecordType::ksymbol || type == RecordType::bpf_event ||
         type == RecordType::text_poke;
}

struct RecordHeader {
  static constexpr size_t kSize = 8;
  static constexpr size_t kLargestRecord = UINT16_MAX;

  RecordType type{};
  u16 misc = 0;
  u16 size = 0;  // Of the whole record.

  void describe(auto& io) {
    io.field("type", type);
    io.field("misc", misc);
    io.field("size", size);
  }

  [[nodiscard]] bool is_wide(Dialect dialect) const {
    return simpleperf::is_wide(static_cast<u32>(type)) && dialect == Dialect::simpleperf;
  }

  [[nodiscard]] u32 full_size(Dialect dialect) const {
    return is_wide(dialect) ? u32{misc} << 16 | size : size;
  }
};

struct RawRecord {
  RecordType type{};
  u16 misc = 0;
  bool compressed = false;  // It came out of a compressed record.
  Bytes bytes;              // With its header.
  u64 number = 0;           // Counted from 0, in reading order.
  u64 offset = 0;           // In its file; if compressed, of the record that held its last byte.
  u64 inner_offset = 0;     // In the decompressed stream; for a wrapper, where its output starts.
  size_t part = 0;          // 0 for the main file, then the other files of a directory.

  [[nodiscard]] Bytes body() const { return bytes.subspan(RecordHeader::kSize); }
  [[nodiscard]] CpuMode cpu_mode() const { return static_cast<CpuMode>(misc & misc::kCpuModeMask); }
};

}  // namespace perfref
