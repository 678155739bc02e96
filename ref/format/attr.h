// perf_event_attr: what an event counts, and which fields its records carry.
#pragma once

#include <array>

#include "perfref/format/layout.h"

namespace perfref {

template <size_t Size>
consteval u64 bit_named(const std::array<Flag, Size>& flags, Name name) {
  int shift = 0;
  for (size_t i = 0; flags.at(i).name != name; ++i) shift += flags.at(i).width;
  return u64{1} << shift;
}

// The bits that a table has names for.
constexpr u64 known_bits(Flags flags) {
  int width = 0;
  for (const Flag& flag : flags) width += flag.width;
  return (u64{1} << width) - 1;
}

// clang-format off
inline constexpr auto kSampleBits = std::to_array<Flag>({
    {"IP"}, {"TID"}, {"TIME"}, {"ADDR"}, {"READ"}, {"CALLCHAIN"}, {"ID"}, {"CPU"},
    {"PERIOD"}, {"STREAM_ID"}, {"RAW"}, {"BRANCH_STACK"}, {"REGS_USER"}, {"STACK_USER"},
    {"WEIGHT"}, {"DATA_SRC"}, {"IDENTIFIER"}, {"TRANSACTION"}, {"REGS_INTR"}, {"PHYS_ADDR"},
    {"AUX"}, {"CGROUP"}, {"DATA_PAGE_SIZE"}, {"CODE_PAGE_SIZE"}, {"WEIGHT_STRUCT"}});

inline constexpr auto kReadBits = std::to_array<Flag>({
    {"TIME_ENABLED"}, {"TIME_RUNNING"}, {"ID"}, {"GROUP"}, {"LOST"}});

inline constexpr auto kBranchBits = std::to_array<Flag>({
    {"USER"}, {"KERNEL"}, {"HV"}, {"ANY"}, {"ANY_CALL"}, {"ANY_RETURN"}, {"IND_CALL"},
    {"ABORT_TX"}, {"IN_TX"}, {"NO_TX"}, {"COND"}, {"CALL_STACK"}, {"IND_JUMP"}, {"CALL"},
    {"NO_FLAGS"}, {"NO_CYCLES"}, {"TYPE_SAVE"}, {"HW_INDEX"}, {"PRIV_SAVE"}, {"COUNTERS"}});

inline constexpr auto kAttrFlags = std::to_array<Flag>({
    {"disabled"}, {"inherit"}, {"pinned"}, {"exclusive"},
    {"exclude_user"}, {"exclude_kernel"}, {"exclude_hv"}, {"exclude_idle"},
    {"mmap"}, {"comm"}, {"freq"}, {"inherit_stat"}, {"enable_on_exec"}, {"task"}, {"watermark"},
    {"precise_ip", 2}, {"mmap_data"}, {"sample_id_all"}, {"exclude_host"}, {"exclude_guest"},
    {"exclude_callchain_kernel"}, {"exclude_callchain_user"}, {"mmap2"}, {"comm_exec"},
    {"use_clockid"}, {"context_switch"}, {"write_backward"}, {"namespaces"}, {"ksymbol"},
    {"bpf_event"}, {"aux_output"}, {"cgroup"}, {"text_poke"}, {"build_id"}, {"inherit_thread"},
    {"remove_on_exec"}, {"sigtrap"}, {"defer_callchain"}, {"defer_output"}});
// clang-format on

// A name that is not in its table does not compile.
consteval u64 sample_bit(Name name) { return bit_named(kSampleBits, name); }
consteval u64 read_bit(Name name) { return bit_named(kReadBits, name); }
consteval u64 branch_bit(Name name) { return bit_named(kBranchBits, name); }
consteval u64 attr_flag(Name name) { return bit_named(kAttrFlags, name); }

enum class EventType : u32 { hardware, software, tracepoint, cache, raw, breakpoint };

struct Attr {
  static constexpr u32 kFirstSize = 64;
  static constexpr u32 kPortableSize = 128;  // The most that perf 6.1 reads.
  static constexpr u32 kNewestSize = 176;

  EventType type = EventType::software;
  u32 size = kPortableSize;
  u64 config = 0;
  u64 sample_period = 0;  // A frequency, with the flag `freq`.
  u64 sample_type = 0;
  u64 read_format = 0;
  u64 flags = 0;
  u32 wakeup = 0;
  u32 bp_type = 0;
  u64 config1 = 0;
  u64 config2 = 0;
  u64 branch_sample_type = 0;
  u64 sample_regs_user = 0;
  u32 sample_stack_user = 0;
  i32 clockid = 0;
  u64 sample_regs_intr = 0;
  u32 aux_watermark = 0;
  u16 sample_max_stack = 0;
  u16 reserved_2 = 0;
  u32 aux_sample_size = 0;
  u32 aux_action = 0;
  u64 sig_data = 0;
  u64 config3 = 0;
  u64 config4 = 0;
  u16 simd_regs_enabled = 0;
  u16 simd_pred_reg_qwords = 0;
  u16 simd_vec_reg_qwords = 0;
  u16 reserved_4 = 0;
  u32 simd_pred_reg_intr = 0;
  u32 simd_pred_reg_user = 0;
  u64 simd_vec_reg_intr = 0;
  u64 simd_vec_reg_user = 0;
  Buffer tail;  // Whatever a newer kernel has added.

  bool operator==(const Attr&) const = default;
  [[nodiscard]] bool has(u64 flag) const { return (flags & flag) != 0; }
  [[nodiscard]] bool samples(u64 bits) const { return (sample_type & bits) != 0; }
  // The oldest files have 0 for a size.
  [[nodiscard]] u32 wire_size() const { return std::max(size, kFirstSize); }

  void describe(auto& io) {
    io.field("type", type);
    io.field("size", size);
    io.hex("config", config);
    io.field("sample_period", sample_period);
    io.flags("sample_type", sample_type, kSampleBits);
    io.flags("read_format", read_format, kReadBits);
    io.bitfield("flags", flags, kAttrFlags);
    io.field("wakeup", wakeup);
    io.field("bp_type", bp_type);
    io.hex("config1", config1);

    // Each later field is there if the attr is long enough to hold it.
    u32 end = kFirstSize;
    u32 covered = kFirstSize;
    const auto holds = [&](const auto& field) {
      end += u32{sizeof field};
      if (end <= size) covered = end;
      return end <= size;
    };
    if (holds(config2)) io.hex("config2", config2);
    if (holds(branch_sample_type)) io.flags("branch_sample_type", branch_sample_type, kBranchBits);
    if (holds(sample_regs_user)) io.hex("sample_regs_user", sample_regs_user);
    if (holds(sample_stack_user)) io.field("sample_stack_user", sample_stack_user);
    if (holds(clockid)) io.field("clockid", clockid);
    if (holds(sample_regs_intr)) io.hex("sample_regs_intr", sample_regs_intr);
    if (holds(aux_watermark)) io.field("aux_watermark", aux_watermark);
    if (holds(sample_max_stack)) io.field("sample_max_stack", sample_max_stack);
    if (holds(reserved_2)) io.field("reserved_2", reserved_2);
    if (holds(aux_sample_size)) io.field("aux_sample_size", aux_sample_size);
    if (holds(aux_action)) io.field("aux_action", aux_action);
    if (holds(sig_data)) io.hex("sig_data", sig_data);
    if (holds(config3)) io.hex("config3", config3);
    if (holds(config4)) io.hex("config4", config4);
    if (holds(simd_regs_enabled)) io.field("simd_regs_enabled", simd_regs_enabled);
    if (holds(simd_pred_reg_qwords)) io.field("simd_pred_reg_qwords", simd_pred_reg_qwords);
    if (holds(simd_vec_reg_qwords)) io.field("simd_vec_reg_qwords", simd_vec_reg_qwords);
    if (holds(reserved_4)) io.field("reserved_4", reserved_4);
    if (holds(simd_pred_reg_intr)) io.field("simd_pred_reg_intr", simd_pred_reg_intr);
    if (holds(simd_pred_reg_user)) io.field("simd_pred_reg_user", simd_pred_reg_user);
    if (holds(simd_vec_reg_intr)) io.hex("simd_vec_reg_intr", simd_vec_reg_intr);
    if (holds(simd_vec_reg_user)) io.hex("simd_vec_reg_user", simd_vec_reg_user);
    if (size > covered) io.bytes("tail", tail, size - covered);
  }
};

// The same attr at another size. Growing changes nothing; shrinking drops the fields beyond it.
Attr resized(const Attr& attr, u32 size);

// The least size, in whole words, that drops no field in use.
u32 needed_size(const Attr& attr);

}  // namespace perfref
