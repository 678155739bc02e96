// The SAMPLE record, and the trailer that carries some of its fields in other records.
// The event's attr says which fields are there.
#pragma once

#include "perfref/format/event.h"

namespace perfref {

// Callchain entries from -4095 to -1 are not addresses. They say whose frames follow.
enum class ChainMarker : i64 {
  hypervisor = -32,
  kernel = -128,
  user = -512,
  user_deferred = -640,  // Followed by the cookie of a later CALLCHAIN_DEFERRED.
  guest = -2048,
  guest_kernel = -2176,
  guest_user = -2560,
};

constexpr bool is_chain_marker(u64 entry) { return entry >= static_cast<u64>(-4095); }

struct CounterValue {
  u64 value = 0;
  u64 id = 0;
  u64 lost = 0;

  void describe(auto& io) {
    io.field("value", value);
    describe_identity(io);
  }

  void describe_identity(auto& io) {
    if (io.context.event->attr.read_format & read_bit("ID")) io.field("id", id);
    if (io.context.event->attr.read_format & read_bit("LOST")) io.field("lost", lost);
  }
};

struct ReadValues {
  CounterValue single;
  std::vector<CounterValue> members;
  u64 time_enabled = 0;
  u64 time_running = 0;

  void describe(auto& io) {
    const u64 format = io.context.event->attr.read_format;
    const auto times = [&] {
      if (format & read_bit("TIME_ENABLED")) io.field("time_enabled", time_enabled);
      if (format & read_bit("TIME_RUNNING")) io.field("time_running", time_running);
    };
    if (format & read_bit("GROUP")) {
      const u64 count = io.count("members", u64{}, members.size());
      times();
      io.items("members", members, count);
    } else {
      io.field("value", single.value);
      times();
      single.describe_identity(io);
    }
  }
};

// clang-format off
inline constexpr auto kBranchFlags = std::to_array<Flag>({
    {"mispred"}, {"predicted"}, {"in_tx"}, {"abort"},
    {"cycles", 16}, {"type", 4}, {"spec", 2}, {"new_type", 4}, {"priv", 3}});
// clang-format on

struct Branch {
  static constexpr bool kIsBulky = true;  // And as large on the wire as it is here.

  u64 from = 0;
  u64 to = 0;
  u64 flags = 0;

  void describe(auto& io) {
    io.hex("from", from);
    io.hex("to", to);
    io.bitfield("flags", flags, kBranchFlags);
  }
};

struct BranchStack {
  u64 hw_index = 0;
  std::vector<Branch> entries;
  Words counters;

  void describe(auto& io) {
    const Event& event = *io.context.event;
    const u64 count = io.count("entries", u64{}, entries.size());
    if (event.attr.branch_sample_type & branch_bit("HW_INDEX")) io.field("hw_index", hw_index);
    io.items("entries", entries, count);
    if (event.branch_counters) io.items("counters", counters, count);
  }
};

struct SimdRegisters {
  u64 vector_count = 0;
  u64 vector_qwords = 0;
  u64 predicate_count = 0;
  u64 predicate_qwords = 0;
  Words vectors;
  Words predicates;

  void describe(auto& io) {
    io.field("vector_count", vector_count);
    io.field("vector_qwords", vector_qwords);
    io.field("predicate_count", predicate_count);
    io.field("predicate_qwords", predicate_qwords);
    io.items("vectors", vectors, saturating_multiply(vector_count, vector_qwords));
    io.items("predicates", predicates, saturating_multiply(predicate_count, predicate_qwords));
  }
};

template <u64 Attr::* Mask>
struct Registers {
  static constexpr u64 kAbi64 = 2;  // 1 is for a 32-bit task.
  static constexpr u64 kAbiSimd = 4;

  u64 abi = 0;   // 0 if there were no registers to take, as in a kernel thread.
  Words values;  // One for each bit of the attr's mask, lowest first.
  SimdRegisters simd;

  void describe(auto& io) {
    io.field("abi", abi);
    const u64 mask = abi == 0 ? 0 : io.context.event->attr.*Mask;
    io.items("values", values, static_cast<u64>(std::popcount(mask)));
    if (abi & kAbiSimd) {
      io.group("simd", simd);
    } else {
      simd = {};
    }
  }
};

struct StackDump {
  Bytes data;
  u64 dyn_size = 0;  // How much of `data` is stack. The rest is whatever the ring held before.

  void describe(auto& io) {
    counted_bytes<u64>(io, "data", data);
    if (data.empty()) {
      dyn_size = 0;
    } else {
      io.field("dyn_size", dyn_size);
    }
  }
};

// Raw data includes the padding that brings it, with its u32 size, to a multiple of 8.
inline constexpr std::array<u8, 4> kNoRawData{};

struct Sample {
  u64 identifier = 0;
  u64 ip = 0;
  i32 pid = 0;
  i32 tid = 0;
  u64 time = 0;
  u64 addr = 0;
  u64 id = 0;         // For an inherited event, its parent's.
  u64 stream_id = 0;  // The event's own.
  i32 cpu = 0;
  Bytes cpu_reserved;
  u64 period = 0;
  ReadValues read;
  Words callchain;  // Innermost first.
  Bytes raw = kNoRawData;
  BranchStack branch_stack;
  Registers<&Attr::sample_regs_user> regs_user;
  StackDump stack_user;
  u64 weight = 0;  // With WEIGHT_STRUCT, three values in bits 0-31, 32-47 and 48-63.
  u64 data_src = 0;
  u64 transaction = 0;
  Registers<&Attr::sample_regs_intr> regs_intr;
  u64 phys_addr = 0;
  u64 cgroup = 0;
  u64 data_page_size = 0;
  u64 code_page_size = 0;
  Bytes aux;

  void describe(auto& io) { describe(io, io.context.event->attr.sample_type); }

  // The order of fields is not the order of their bits.
  void describe(auto& io, u64 has) {
    if (has & sample_bit("IDENTIFIER")) io.field("identifier", identifier);
    if (has & sample_bit("IP")) io.hex("ip", ip);
    if (has & sample_bit("TID")) io.field("pid", pid);
    if (has & sample_bit("TID")) io.field("tid", tid);
    if (has & sample_bit("TIME")) io.field("time", time);
    if (has & sample_bit("ADDR")) io.hex("addr", addr);
    if (has & sample_bit("ID")) io.field("id", id);
    if (has & sample_bit("STREAM_ID")) io.field("stream_id", stream_id);
    if (has & sample_bit("CPU")) io.field("cpu", cpu);
    if (has & sample_bit("CPU")) io.reserved("cpu_reserved", cpu_reserved, 4);
    if (has & sample_bit("PERIOD")) io.field("period", period);
    if (has & sample_bit("READ")) io.group("read", read);
    if (has & sample_bit("CALLCHAIN")) counted_items<u64>(io, "callchain", callchain);
    if (has & sample_bit("RAW")) counted_bytes<u32>(io, "raw", raw);
    if (has & sample_bit("BRANCH_STACK")) io.group("branch_stack", branch_stack);
    if (has & sample_bit("REGS_USER")) io.group("regs_user", regs_user);
    if (has & sample_bit("STACK_USER")) io.group("stack_user", stack_user);
    if (has & (sample_bit("WEIGHT") | sample_bit("WEIGHT_STRUCT"))) io.field("weight", weight);
    if (has & sample_bit("DATA_SRC")) io.hex("data_src", data_src);
    if (has & sample_bit("TRANSACTION")) io.hex("transaction", transaction);
    if (has & sample_bit("REGS_INTR")) io.group("regs_intr", regs_intr);
    if (has & sample_bit("PHYS_ADDR")) io.hex("phys_addr", phys_addr);
    if (has & sample_bit("CGROUP")) io.field("cgroup", cgroup);
    if (has & sample_bit("DATA_PAGE_SIZE")) io.field("data_page_size", data_page_size);
    if (has & sample_bit("CODE_PAGE_SIZE")) io.field("code_page_size", code_page_size);
    if (has & sample_bit("AUX")) counted_bytes<u64>(io, "aux", aux);
  }
};

// With `sample_id_all`, this ends every kernel record but SAMPLE.
struct SampleId {
  i32 pid = 0;
  i32 tid = 0;
  u64 time = 0;
  u64 id = 0;
  u64 stream_id = 0;
  i32 cpu = 0;
  Bytes cpu_reserved;
  u64 identifier = 0;

  void describe(auto& io) {
    const u64 has = io.context.event->attr.sample_type;
    if (has & sample_bit("TID")) io.field("pid", pid);
    if (has & sample_bit("TID")) io.field("tid", tid);
    if (has & sample_bit("TIME")) io.field("time", time);
    if (has & sample_bit("ID")) io.field("id", id);
    if (has & sample_bit("STREAM_ID")) io.field("stream_id", stream_id);
    if (has & sample_bit("CPU")) io.field("cpu", cpu);
    if (has & sample_bit("CPU")) io.reserved("cpu_reserved", cpu_reserved, 4);
    if (has & sample_bit("IDENTIFIER")) io.field("identifier", identifier);
  }
};

}  // namespace perfref
