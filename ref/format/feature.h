// A feature: one fact about a recording, kept in a section after the data or in a record.
#pragma once

#include "perfref/base/result.h"
#include "perfref/format/decoder.h"
#include "perfref/format/hiperf.h"
#include "perfref/format/simpleperf.h"

namespace perfref {

// clang-format off
enum class FeatureId : u64 {
  tracing_data = 1, build_id, hostname, osrelease, version, arch, nrcpus, cpudesc, cpuid,
  total_mem = 10, cmdline, event_desc, cpu_topology, numa_topology, branch_stack, pmu_mappings,
  group_desc = 17, auxtrace, stat, cache, sample_time, mem_topology, clockid, dir_format,
  bpf_prog_info = 25, bpf_btf, compressed, cpu_pmu_caps, clock_data, hybrid_topology, pmu_caps,
  cpu_domain_info = 32, e_machine, cln_size,
};

using FeatureBody = std::variant<
    Empty, Opaque, StringFeature, NumberFeature<u32>, NumberFeature<u64>, TracingData, BuildIds,
    NrCpus, Cmdline, EventDesc, CpuTopology, ListFeature<NumaNode>, ListFeature<PmuMapping>,
    ListFeature<Group>, AuxtraceIndex, Caches, SampleTime, MemTopology, DirFormat,
    ListFeature<BpfProgram>, ListFeature<BpfBtf>, Compression, ListFeature<Capability>, ClockData,
    ListFeature<HybridPmu>, ListFeature<PmuCapabilities>, CpuDomainInfo, ElfMachine,
    simpleperf::Files, simpleperf::MetaInfo, simpleperf::UncountedAuxtraceIndex>;
// clang-format on

using FeatureKind = Kind<FeatureId, FeatureBody>;
Kinds<FeatureKind> feature_kinds(Dialect dialect);

// Such as "HOSTNAME", or the number of an unknown feature.
std::string feature_name(FeatureId id, Dialect dialect);

struct Feature {
  FeatureId id{};
  FeatureBody body;
  bool empty = false;   // Any section may have size 0. In a pipe, that can mark the last feature.
  bool opaque = false;  // Set it to keep the body as bytes, whatever the id.
  std::optional<Bytes> extra;

  // As the body of a HEADER_FEATURE record.
  void describe(auto& io) {
    io.field("feature", id);
    describe_body(io);
  }

  void describe_section(auto& io) {
    describe_body(io);
    io.padding("extra", extra, 1);
  }

  void describe_body(auto& io) {
    const FeatureKind* kind = feature_kinds(io.context.dialect).by_id(id);
    if (io.deduced("empty", empty, nothing_ahead)) {
      FeatureKind::hold<Empty>(body);
    } else if (io.deduced("opaque", opaque, [&](const Cursor&) { return opaque; }) || !kind) {
      FeatureKind::hold<Opaque>(body);
    } else {
      kind->select(body);
    }
    std::visit([&](auto& layout) { layout.describe(io); }, body);
  }
};

// The feature's id says how to read the section.
Decoded decode_feature(Bytes section, Feature& feature, const Context& context,
                       Trace* trace = nullptr);
Result<Buffer> encode_feature(Feature feature, const Context& context, Trace* trace = nullptr);

}  // namespace perfref
