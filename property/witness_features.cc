#include "witness_examples.h"

namespace witness {
namespace {

Wire terminated(Order order, std::string_view text, std::string_view name = {}) {
  return Wire(order).raw(text, name).u8(0);
}

Wire cpu_topology(Order order, int parts) {
  Wire out = Wire(order).u32(1).str("0-2", "packages").u32(2).str("0-1", "cores").str("2", "cores");
  if (parts == 1) return out;
  for (uint32_t cpu = 0; cpu < 3; ++cpu) out.u32(10 + cpu, "core_id").u32(20 + cpu, "socket_id");
  if (parts == 2) return out;
  return out.u32(1).str("0,1,2", "dies").u32(30, "die_ids").u32(31, "die_ids").u32(32, "die_ids");
}

Wire cpu_domains(Order order, uint32_t version) {
  Wire out = Wire(order).u32(version, "schedstat_version").u32(4, "max_domains");
  out.u32(0, "cpu").u32(1).u32(3, "domain");
  if (version >= 17) out.str("SMT", "name");
  return out.str("5", "cpumask").str("0,2", "cpulist").u32(2, "cpu").u32(0);
}

}  // namespace

Wire tracing_data_example(Order order) {
  const auto sized = [order](std::string_view text, std::string_view name) {
    return Wire(order).u64(text.size()).raw(text, name);
  };
  Wire out(order);
  out.raw("\x17\x08\x44tracing", "magic").add(terminated(order, "0.6", "version"));
  out.u8(order == Order::big, "big_endian").u8(8, "long_size").u32(4096, "page_size");
  out.add(terminated(order, "header_page", "header_page_tag"))
      .add(sized("field: u64 timestamp;", "header_page"));
  out.add(terminated(order, "header_event", "header_event_tag"))
      .add(sized("type_len : 5 bits", "header_event"));
  out.u32(1).add(sized("name: print\nID: 5\n", "text"));
  out.u32(1).add(terminated(order, "sched", "name"));
  out.u32(1).add(sized("name: sched_switch\nID: 316\n", "text"));
  out.u32(3).raw("sym", "kallsyms").u32(3).raw("fmt", "printk_formats");
  return out.add(sized("1 init\n", "saved_cmdlines"));
}

std::vector<Example> feature_examples(Order order) {
  const auto w = [order] { return Wire(order); };
  const Wire caps = w().u32(1).str("branches", "name").str("32", "value");
  return {
      {"TRACING_DATA", 1, tracing_data_example(order)},
      {"BUILD_ID", 2,
       w().u32(0, "record_type").u16(0x8002, "misc").u16(56).add(build_id_example(order))},
      {"HOSTNAME", 3, w().str("host", "value")},
      {"OSRELEASE", 4, w().str("6.1.0", "value")},
      {"VERSION", 5, w().str("6.1", "value")},
      {"ARCH", 6, w().str("x86_64", "value")},
      {"NRCPUS", 7, w().u32(3, "available").u32(2, "online")},
      {"CPUDESC", 8, w().str("a processor", "value")},
      {"CPUID", 9, w().str("Vendor,6,85,4", "value")},
      {"TOTAL_MEM", 10, w().u64(11, "value")},
      {"CMDLINE", 11, w().u32(2).str("perf", "args").str("record", "args")},
      {"EVENT_DESC", 12,
       w().u32(1)
           .u32(128, "attr_size")
           .add(attr_example(order, 128))
           .u32(2)
           .str("cycles", "name")
           .words({61, 62}, "ids")},
      {"CPU_TOPOLOGY", 13, cpu_topology(order, 1)},
      {"CPU_TOPOLOGY", 13, cpu_topology(order, 2)},
      {"CPU_TOPOLOGY", 13, cpu_topology(order, 3)},
      {"NUMA_TOPOLOGY", 14,
       w().u32(1).u32(11, "node").u64(13, "total_kb").u64(12, "free_kb").str("0-2", "cpus")},
      {"BRANCH_STACK", 15, w()},
      {"PMU_MAPPINGS", 16, w().u32(1).u32(11, "pmu_type").str("cpu", "name")},
      {"GROUP_DESC", 17,
       w().u32(1).str("{anon_group}", "name").u32(11, "leader").u32(12, "members")},
      {"AUXTRACE", 18, w().u64(1).u64(11, "offset").u64(12, "size")},
      {"STAT", 19, w()},
      {"CACHE", 20,
       w().u32(1, "version")
           .u32(1)
           .u32(2, "level")
           .u32(64, "line_size")
           .u32(11, "sets")
           .u32(12, "ways")
           .str("Data", "kind")
           .str("32K", "size")
           .str("0-1", "cpus")},
      {"SAMPLE_TIME", 21, w().u64(11, "first").u64(12, "last")},
      {"MEM_TOPOLOGY", 22,
       w().u64(1, "version")
           .u64(11, "block_size")
           .u64(1)
           .u64(12, "node")
           .u64(13, "size")
           .u64(65, "bits")
           .words({14, 15}, "blocks")},
      {"CLOCKID", 23, w().u64(11, "value")},
      {"DIR_FORMAT", 24, w().u64(1, "version")},
      {"BPF_PROG_INFO", 25,
       w().u32(1).u32(4).u32(5).u64(11, "arrays").raw("info", "info").raw("bytes", "data")},
      {"BPF_BTF", 26, w().u32(1).u32(11, "id").u32(5).raw("types", "data")},
      {"COMPRESSED", 27,
       w().u32(0, "version")
           .u32(1, "method")
           .u32(3, "level")
           .u32(5, "ratio")
           .u32(8192, "mmap_len")},
      {"CPU_PMU_CAPS", 28, caps},
      {"CLOCK_DATA", 29,
       w().u32(1, "version").u32(4, "clockid").u64(11, "wall_ns").u64(12, "clock_ns")},
      {"HYBRID_TOPOLOGY", 30, w().u32(1).str("cpu_core", "pmu").str("0-1", "cpus")},
      {"PMU_CAPS", 31, w().u32(1).add(caps).str("cpu_atom", "pmu")},
      {"CPU_DOMAIN_INFO", 32, cpu_domains(order, 16)},
      {"CPU_DOMAIN_INFO", 32, cpu_domains(order, 17)},
      {"E_MACHINE", 33, w().u32(62, "e_machine").u32(11, "e_flags")},
      {"CLN_SIZE", 34, w().u32(64, "value")},
  };
}

std::vector<Example> simpleperf_feature_examples(Order order) {
  const Wire files = Wire(order).u32(5).raw("first", "data").u32(6).raw("second", "data");
  const Wire pair = terminated(order, "k", "key").add(terminated(order, "v", "value"));
  return {
      {"AUXTRACE", 18, Wire(order).u64(11, "offset").u64(12, "size")},
      {"SIMPLEPERF_FILE", 128, files},
      {"SIMPLEPERF_META_INFO", 129, pair},
      {"SIMPLEPERF_FILE2", 132, files},
  };
}

}  // namespace witness
