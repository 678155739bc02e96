#include <bit>

#include "witness_examples.h"

namespace witness {
namespace {

constexpr std::string_view kBuildId = "twenty bytes of hash";

Wire task(Order order) { return Wire(order).u32(11, "pid").u32(12, "tid"); }

Wire mapping(Order order) {
  return task(order).u64(0x400000, "addr").u64(0x3000, "len").u64(0x1000, "pgoff");
}

// mispred, in_tx, 0x1234 cycles, type 5, spec 2, new_type 9, priv 3. A big-endian compiler hands
// out the bits of a word from the top down.
Wire branch_flags(Order order) {
  const std::vector<std::pair<unsigned, uint64_t>> parts = {
      {1, 1}, {1, 0}, {1, 1}, {1, 0}, {16, 0x1234}, {4, 5}, {2, 2}, {4, 9}, {3, 3}};
  uint64_t from_bottom = 0;
  uint64_t from_top = 0;
  unsigned used = 0;
  for (const auto& [width, value] : parts) {
    from_bottom |= value << used;
    used += width;
    from_top |= value << (64 - used);
  }
  return Wire(order)
      .u64(order == Order::little ? from_bottom : from_top)
      .note("flags", std::to_string(from_bottom));
}

Wire branch_stack(Order order, uint64_t branch_sample_type) {
  Wire out = Wire(order).u64(2);
  if (branch_sample_type >> 17 & 1) out.u64(130, "hw_index");
  out.u64(131, "from").u64(132, "to").add(branch_flags(order));
  out.u64(133, "from").u64(134, "to").u64(0, "flags");
  if (branch_sample_type >> 19 & 1) out.words({135, 136}, "counters");
  return out;
}

// An event with the longest attr gets a SIMD block: two vectors of three words, and one predicate.
Wire registers(Order order, const Event& event, uint64_t mask, uint64_t value) {
  if (mask == 0) return Wire(order).u64(0, "abi");
  const bool simd = event.size == 176;
  Wire out = Wire(order).u64(simd ? 6 : 2, "abi");
  for (int i = 0; i < std::popcount(mask); ++i) out.u64(value++, "values");
  if (!simd) return out;
  out.u64(2, "vector_count")
      .u64(3, "vector_qwords")
      .u64(1, "predicate_count")
      .u64(4, "predicate_qwords");
  for (int i = 0; i < 2 * 3 + 1 * 4; ++i) out.u64(value++, i < 6 ? "vectors" : "predicates");
  return out;
}

Wire counters(Wire out, size_t width, uint64_t count, std::string_view name) {
  for (uint64_t i = 0; i < count; ++i) out.integer(width, 100 * width + i, name);
  return out;
}

}  // namespace

Wire read_values_example(Order order, uint64_t read_format) {
  const bool group = read_format & 8;
  Wire out(order);
  group ? out.u64(2) : out.u64(50, "value");
  if (read_format & 1) out.u64(51, "time_enabled");
  if (read_format & 2) out.u64(52, "time_running");
  for (uint64_t member = 0; member < (group ? 2 : 1); ++member) {
    if (group) out.u64(53 + 10 * member, "value");
    if (read_format & 4) out.u64(54 + 10 * member, "id");
    if (read_format & 16) out.u64(55 + 10 * member, "lost");
  }
  return out;
}

Wire sample_example(Order order, const Event& event) {
  const uint64_t has = event.sample_type;
  Wire out(order);
  if (has & kIdentifier) out.u64(101, "identifier");
  if (has & kIp) out.u64(0x0102030405060708, "ip");
  if (has & kTid) out.u32(103, "pid").u32(104, "tid");
  if (has & kTime) out.u64(105, "time");
  if (has & kAddr) out.u64(106, "addr");
  if (has & kId) out.u64(107, "id");
  if (has & kStreamId) out.u64(108, "stream_id");
  if (has & kCpu) out.u32(109, "cpu").u32(0);
  if (has & kPeriod) out.u64(110, "period");
  if (has & kRead) out.add(read_values_example(order, event.read_format));
  if (has & kCallchain) out.u64(3).words({uint64_t{0} - 512, 121, 122}, "callchain");
  if (has & kRaw) out.u32(12).raw("twelve bytes", "raw");
  if (has & kBranchStack) out.add(branch_stack(order, event.branch_sample_type));
  if (has & kRegsUser) out.add(registers(order, event, event.regs_user, 200));
  if (has & kStackUser) {
    out.u64(event.stack_user).raw(std::string(event.stack_user, 's'), "data");
    if (event.stack_user != 0) out.u64(9, "dyn_size");
  }
  if (has & (kWeight | kWeightStruct)) out.u64(0x0003000200000001, "weight");
  if (has & kDataSrc) out.u64(151, "data_src");
  if (has & kTransaction) out.u64(152, "transaction");
  if (has & kRegsIntr) out.add(registers(order, event, event.regs_intr, 300));
  if (has & kPhysAddr) out.u64(161, "phys_addr");
  if (has & kCgroup) out.u64(162, "cgroup");
  if (has & kDataPageSize) out.u64(163, "data_page_size");
  if (has & kCodePageSize) out.u64(164, "code_page_size");
  if (has & kAux) out.u64(8).raw("aux data", "aux");
  return out;
}

Wire trailer_example(Order order, uint64_t sample_type) {
  Wire out(order);
  if (sample_type & kTid) out.u32(901, "pid").u32(902, "tid");
  if (sample_type & kTime) out.u64(903, "time");
  if (sample_type & kId) out.u64(904, "id");
  if (sample_type & kStreamId) out.u64(905, "stream_id");
  if (sample_type & kCpu) out.u32(906, "cpu").u32(0);
  if (sample_type & kIdentifier) out.u64(907, "identifier");
  return out;
}

Wire attr_example(Order order, uint32_t size) {
  // disabled, exclude_kernel, freq, sample_id_all, mmap2, build_id, defer_output
  constexpr uint64_t kFlags = 0x8400840421;
  Wire out(order);
  out.u32(4, "type").u32(size, "size").u64(21, "config").u64(22, "sample_period");
  out.u64(7, "sample_type").u64(5, "read_format");
  out.add(attr_flags(order, kFlags)).note("flags", std::to_string(kFlags));
  out.u32(23, "wakeup").u32(24, "bp_type").u64(25, "config1");
  if (size >= 72) out.u64(26, "config2");
  if (size >= 80) out.u64(27, "branch_sample_type");
  if (size >= 96) out.u64(28, "sample_regs_user").u32(32, "sample_stack_user").u32(30, "clockid");
  if (size >= 104) out.u64(31, "sample_regs_intr");
  if (size >= 112) out.u32(33, "aux_watermark").u16(34, "sample_max_stack").u16(0);
  if (size >= 120) out.u32(35, "aux_sample_size").u32(36, "aux_action");
  if (size >= 128) out.u64(37, "sig_data");
  if (size >= 136) out.u64(38, "config3");
  if (size >= 144) out.u64(39, "config4");
  if (size >= 176) {
    out.u16(40, "simd_regs_enabled").u16(41, "simd_pred_reg_qwords");
    out.u16(42, "simd_vec_reg_qwords").u16(0);
    out.u32(43, "simd_pred_reg_intr").u32(44, "simd_pred_reg_user");
    out.u64(45, "simd_vec_reg_intr").u64(46, "simd_vec_reg_user");
  }
  return out;
}

Wire build_id_example(Order order) {
  return Wire(order)
      .u32(11, "pid")
      .raw(kBuildId, "build_id")
      .u8(20, "build_id_size")
      .zeros(3)
      .chars("/bin/true", 20, "filename");
}

std::vector<Example> kernel_record_examples(Order order) {
  const auto w = [order] { return Wire(order); };
  const Wire life =
      w().u32(11, "pid").u32(12, "ppid").u32(13, "tid").u32(14, "ptid").u64(15, "time");
  const Wire throttle = w().u64(11, "time").u64(12, "id").u64(13, "stream_id");
  const Wire file = w().u32(5, "prot").u32(2, "flags").cstr8("/lib/libc.so", "filename");
  const Wire inode = w().u32(8, "maj").u32(1, "min").u64(77, "ino").u64(78, "ino_generation");
  const Wire namespaces = w().u64(21, "dev").u64(22, "ino").u64(23, "dev").u64(24, "ino");
  return {
      {"MMAP", 1, mapping(order).cstr8("/bin/cat", "filename")},
      {"LOST", 2, w().u64(11, "id").u64(12, "lost")},
      {"COMM", 3, task(order).cstr8("cat", "comm")},
      {"EXIT", 4, life},
      {"THROTTLE", 5, throttle},
      {"UNTHROTTLE", 6, throttle},
      {"FORK", 7, life},
      {"READ", 8, task(order).add(read_values_example(order, 0))},
      {"MMAP2", 10, mapping(order).add(inode).add(file)},
      {"MMAP2", 10,
       mapping(order).u8(20, "build_id_size").zeros(3).raw(kBuildId, "build_id").add(file),
       1 << 14},
      {"AUX", 11, w().u64(11, "aux_offset").u64(12, "aux_size").u64(4, "flags")},
      {"ITRACE_START", 12, task(order)},
      {"LOST_SAMPLES", 13, w().u64(11, "lost")},
      {"SWITCH", 14, w(), 1 << 13},
      {"SWITCH_CPU_WIDE", 15, task(order)},
      {"NAMESPACES", 16, task(order).u64(2).add(namespaces)},
      {"KSYMBOL", 17,
       w().u64(11, "addr").u32(12, "len").u16(2, "ksym_type").u16(1, "flags").cstr8("f", "name")},
      {"BPF_EVENT", 18, w().u16(2, "action").u16(3, "flags").u32(11, "id").raw("prog tag", "tag")},
      {"CGROUP", 19, w().u64(11, "id").cstr8("/user.slice", "path")},
      {"TEXT_POKE", 20,
       w().u64(11, "addr").u16(2).u16(3).raw("ab", "old_bytes").raw("cde", "new_bytes").align8()},
      {"AUX_OUTPUT_HW_ID", 21, w().u64(11, "hw_id")},
      {"CALLCHAIN_DEFERRED", 22, w().u64(11, "cookie").u64(2).words({12, 13}, "callchain")},
  };
}

std::vector<Example> user_record_examples(Order order) {
  const auto w = [order] { return Wire(order); };
  const Wire index = w().u64(1).u64(11, "id").u64(12, "idx").u64(13, "cpu").u64(14, "tid");
  const auto trace_error = [&](uint32_t format) {
    Wire out =
        w().u32(11, "error_type").u32(12, "code").u32(13, "cpu").u32(14, "pid").u32(15, "tid");
    out.u32(format, "format").u64(16, "ip");
    if (format >= 1) out.u64(17, "time");
    if (format < 2) return out.cstr8("overflow", "message");
    return out.chars("overflow", 64, "message").u32(18, "machine_pid").u32(19, "vcpu");
  };
  const Wire cpu_list = w().u16(0, "form").u16(2).u16(5, "cpus").u16(0xffff, "cpus");
  const auto update = [&](uint64_t kind) { return w().u64(kind, "kind").u64(11, "id"); };
  const Wire conversion = w().u64(11, "time_shift").u64(12, "time_mult").u64(13, "time_zero");
  const auto schedstat = [&](uint16_t version) {
    return w().u64(11, "time").u32(12, "cpu").u16(version, "version");
  };
  return {
      {"HEADER_ATTR", 64, attr_example(order, 128).words({61, 62}, "ids")},
      {"HEADER_EVENT_TYPE", 65, w().u64(11, "config").cstr8("cycles", "name")},
      {"HEADER_TRACING_DATA", 66, w().u32(16, "payload_size").u32(0)},
      {"HEADER_TRACING_DATA", 66, w().u32(16, "payload_size").note("extra", "")},
      {"HEADER_BUILD_ID", 67, build_id_example(order), 0x8002},
      {"FINISHED_ROUND", 68, w()},
      {"ID_INDEX", 69, index},
      {"ID_INDEX", 69, Wire(index).u64(15, "machine_pid").u64(16, "vcpu")},
      {"AUXTRACE_INFO", 70, w().u32(3, "trace_type").u32(0).words({11, 12}, "words")},
      {"AUXTRACE", 71,
       w().u64(16, "payload_size")
           .u64(11, "aux_offset")
           .u64(12, "reference")
           .u32(13, "idx")
           .u32(14, "tid")
           .u32(15, "cpu")
           .u32(0)},
      {"AUXTRACE_ERROR", 72, trace_error(0)},
      {"AUXTRACE_ERROR", 72, trace_error(1)},
      {"AUXTRACE_ERROR", 72, trace_error(2)},
      {"THREAD_MAP", 73, w().u64(1).u64(11, "pid").chars("cat", 16, "comm")},
      {"CPU_MAP", 74, cpu_list},
      {"CPU_MAP", 74,
       w().u16(1, "form").u16(2).u16(4, "word_size").u32(11, "mask").u32(12, "mask").align8()},
      {"CPU_MAP", 74,
       w().u16(1, "form").u16(1).u16(8, "word_size").zeros(4).u64(11, "mask").align8()},
      {"CPU_MAP", 74, w().u16(2, "form").u8(1, "any_cpu").u8(0).u16(3, "first").u16(7, "last")},
      {"STAT_CONFIG", 75, w().u64(2).u64(0, "tag").u64(11, "value").u64(1, "tag").u64(12, "value")},
      {"STAT", 76,
       w().u64(11, "id")
           .u32(12, "cpu")
           .u32(13, "thread")
           .u64(14, "value")
           .u64(15, "time_enabled")
           .u64(16, "time_running")},
      {"STAT_ROUND", 77, w().u64(1, "final").u64(11, "time")},
      {"EVENT_UPDATE", 78, update(0).cstr8("msec", "unit")},
      {"EVENT_UPDATE", 78, update(1).u64(0x3fe0000000000000).note("scale", "0.5")},
      {"EVENT_UPDATE", 78, update(2).cstr8("cpu-clock", "name")},
      {"EVENT_UPDATE", 78, update(3).add(cpu_list)},
      {"TIME_CONV", 79, conversion},
      {"TIME_CONV", 79,
       Wire(conversion)
           .u64(14, "time_cycles")
           .u64(15, "time_mask")
           .u8(1, "cap_user_time_zero")
           .u8(0, "cap_user_time_short")
           .zeros(6)},
      {"HEADER_FEATURE", 80, w().u64(200, "feature").raw("8 bytes.", "data")},
      {"COMPRESSED", 81, w().raw("zstd bytes", "data")},
      {"FINISHED_INIT", 82, w()},
      {"COMPRESSED2", 83, w().u64(10).raw("zstd bytes", "data").align8()},
      {"BPF_METADATA", 84,
       w().chars("prog", 512, "prog_name").u64(1).chars("k", 64, "key").chars("v", 256, "value")},
      {"SCHEDSTAT_CPU", 85,
       counters(counters(schedstat(15).u16(0), 4, 6, "counts"), 8, 3, "totals")},
      {"SCHEDSTAT_DOMAIN", 86, counters(schedstat(16).u16(3, "domain"), 4, 36, "counts")},
      {"SCHEDSTAT_DOMAIN", 86, counters(schedstat(17).u16(3, "domain"), 4, 45, "counts").align8()},
  };
}

std::vector<Example> simpleperf_record_examples(Order order) {
  const auto w = [order] { return Wire(order); };
  return {
      {"SIMPLEPERF_KERNEL_SYMBOL", 32769, w().u32(12).raw("100 T _text\n", "kallsyms")},
      {"SIMPLEPERF_DSO", 32770,
       w().u64(11, "dso_type").u64(12, "id").u64(13, "min_vaddr").cstr8("a.so", "name")},
      {"SIMPLEPERF_SYMBOL", 32771,
       w().u64(11, "addr").u64(12, "len").u64(13, "dso_id").cstr8("f", "name")},
      {"SIMPLEPERF_SPLIT", 32772, w().raw("a piece.", "data")},
      {"SIMPLEPERF_SPLIT_END", 32773, w()},
      {"SIMPLEPERF_EVENT_ID", 32774, w().u64(1).u64(11, "event").u64(12, "id")},
      {"SIMPLEPERF_CALLCHAIN", 32775,
       task(order)
           .u64(13, "chain_type")
           .u64(14, "time")
           .u64(2)
           .words({15, 16}, "ips")
           .words({17, 18}, "sps")},
      {"SIMPLEPERF_UNWINDING_RESULT", 32776,
       w().u64(11, "time").raw("varies by its release...", "data")},
      {"SIMPLEPERF_TRACING_DATA", 32777, w().u32(4).raw("blob", "data")},
      {"SIMPLEPERF_DEBUG", 32778, w().u64(11, "time").raw("8 bytes.", "data")},
  };
}

}  // namespace witness
