#include "perfref/format/feature.h"

#include "perfref/format/encoder.h"

namespace perfref {
namespace {

constexpr auto kFeatures = std::to_array<FeatureKind>({
    {FeatureId::tracing_data, "TRACING_DATA", kLayout<TracingData>},
    {FeatureId::build_id, "BUILD_ID", kLayout<BuildIds>},
    {FeatureId::hostname, "HOSTNAME", kLayout<StringFeature>},
    {FeatureId::osrelease, "OSRELEASE", kLayout<StringFeature>},
    {FeatureId::version, "VERSION", kLayout<StringFeature>},
    {FeatureId::arch, "ARCH", kLayout<StringFeature>},
    {FeatureId::nrcpus, "NRCPUS", kLayout<NrCpus>},
    {FeatureId::cpudesc, "CPUDESC", kLayout<StringFeature>},
    {FeatureId::cpuid, "CPUID", kLayout<StringFeature>},
    {FeatureId::total_mem, "TOTAL_MEM", kLayout<NumberFeature<u64>>},  // In kB.
    {FeatureId::cmdline, "CMDLINE", kLayout<Cmdline>},
    {FeatureId::event_desc, "EVENT_DESC", kLayout<EventDesc>},
    {FeatureId::cpu_topology, "CPU_TOPOLOGY", kLayout<CpuTopology>},
    {FeatureId::numa_topology, "NUMA_TOPOLOGY", kLayout<ListFeature<NumaNode>>},
    {FeatureId::branch_stack, "BRANCH_STACK", kLayout<Empty>},
    {FeatureId::pmu_mappings, "PMU_MAPPINGS", kLayout<ListFeature<PmuMapping>>},
    {FeatureId::group_desc, "GROUP_DESC", kLayout<ListFeature<Group>>},
    {FeatureId::auxtrace, "AUXTRACE", kLayout<AuxtraceIndex>},
    {FeatureId::stat, "STAT", kLayout<Empty>},
    {FeatureId::cache, "CACHE", kLayout<Caches>},
    {FeatureId::sample_time, "SAMPLE_TIME", kLayout<SampleTime>},
    {FeatureId::mem_topology, "MEM_TOPOLOGY", kLayout<MemTopology>},
    {FeatureId::clockid, "CLOCKID", kLayout<NumberFeature<u64>>},  // The clock's resolution in ns.
    {FeatureId::dir_format, "DIR_FORMAT", kLayout<DirFormat>},
    {FeatureId::bpf_prog_info, "BPF_PROG_INFO", kLayout<ListFeature<BpfProgram>>},
    {FeatureId::bpf_btf, "BPF_BTF", kLayout<ListFeature<BpfBtf>>},
    {FeatureId::compressed, "COMPRESSED", kLayout<Compression>},
    {FeatureId::cpu_pmu_caps, "CPU_PMU_CAPS", kLayout<ListFeature<Capability>>},
    {FeatureId::clock_data, "CLOCK_DATA", kLayout<ClockData>},
    {FeatureId::hybrid_topology, "HYBRID_TOPOLOGY", kLayout<ListFeature<HybridPmu>>},
    {FeatureId::pmu_caps, "PMU_CAPS", kLayout<ListFeature<PmuCapabilities>>},
    {FeatureId::cpu_domain_info, "CPU_DOMAIN_INFO", kLayout<CpuDomainInfo>},
    {FeatureId::e_machine, "E_MACHINE", kLayout<ElfMachine>},
    {FeatureId::cln_size, "CLN_SIZE", kLayout<NumberFeature<u32>>},  // Of a cache line.
});

}  // namespace

Kinds<FeatureKind> feature_kinds(Dialect dialect) {
  if (dialect == Dialect::simpleperf) return {simpleperf::kFeatures<FeatureKind>, kFeatures};
  if (dialect == Dialect::hiperf) return {hiperf::kFeatures<FeatureKind>, kFeatures};
  return {{}, kFeatures};
}

std::string feature_name(FeatureId id, Dialect dialect) {
  const FeatureKind* kind = feature_kinds(dialect).by_id(id);
  return kind != nullptr ? std::string(kind->name) : std::to_string(static_cast<u64>(id));
}

Decoded decode_feature(Bytes section, Feature& feature, const Context& context, Trace* trace) {
  Decoder decoder(section, context, trace);
  feature.describe_section(decoder);
  return decoder.result();
}

Result<Buffer> encode_feature(Feature feature, const Context& context, Trace* trace) {
  return attempt([&] {
    Buffer section;
    Encoder encoder(section, context, trace);
    feature.describe_section(encoder);
    return section;
  });
}

}  // namespace perfref
