#include "perfref/record/host_features.h"

#include <sys/utsname.h>

namespace perfref {
namespace {

// Such as "24681184 kB".
u64 kilobytes(std::string_view amount) { return parse_number(take_until(amount, ' ')).value_or(0); }

// "Available" is one more than the highest CPU number, since it sizes tables.
NrCpus count_cpus() {
  const CpuList online = online_cpus();
  const std::string present = first_line_of("/sys/devices/system/cpu/present");
  const int highest = (present.empty() ? online : parse_cpu_list(present)).back();
  return {static_cast<u32>(highest) + 1, static_cast<u32>(online.size())};
}

// perf picks its tables of events by this, in a form that depends on the architecture.
std::string cpu_id() {
  const auto field = [](std::string_view key) { return field_of("/proc/cpuinfo", key); };
  std::string arm = first_line_of("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1");
  if (!arm.empty() || field("cpu family").empty()) return arm;
  return formatted("{},{},{},{}", field("vendor_id"), field("cpu family"), field("model"),
                   field("stepping"));
}

void add_once(std::vector<Text>& lists, const std::string& list) {
  if (!list.empty() && std::ranges::find(lists, list, &Text::value) == lists.end()) {
    lists.emplace_back(list);
  }
}

CpuTopology cpu_topology(u32 cpus) {
  CpuTopology topology;
  for (u32 cpu = 0; cpu < cpus; ++cpu) {
    const Path directory = formatted("/sys/devices/system/cpu/cpu{}/topology", cpu);
    const auto id = [&](const char* name) {
      return static_cast<i32>(parse_number(first_line_of(directory / name)).value_or(UINT64_MAX));
    };
    add_once(topology.packages, first_line_of(directory / "core_siblings_list"));
    add_once(topology.cores, first_line_of(directory / "thread_siblings_list"));
    add_once(topology.dies, first_line_of(directory / "die_cpus_list"));
    topology.cpus.push_back({id("core_id"), id("physical_package_id")});
    topology.die_ids.push_back(id("die_id"));
  }
  topology.no_dies = topology.dies.empty();
  return topology;
}

std::vector<NumaNode> numa_nodes() {
  std::vector<NumaNode> nodes;
  const std::string online = first_line_of("/sys/devices/system/node/online");
  for (const int node : online.empty() ? CpuList() : parse_cpu_list(online)) {
    const Path directory = formatted("/sys/devices/system/node/node{}", node);
    const auto memory = [&](const char* key) {
      return kilobytes(field_of(directory / "meminfo", formatted("Node {} {}", node, key)));
    };
    nodes.push_back({static_cast<u32>(node), memory("MemTotal"), memory("MemFree"),
                     first_line_of(directory / "cpulist")});
  }
  return nodes;
}

std::vector<Capability> capabilities_of(const Pmu& pmu) {
  std::vector<Capability> capabilities;
  for (const std::string& name : pmu.names_in("caps")) {
    const std::string value = first_line_of(pmu.directory / "caps" / name);
    if (!value.empty()) capabilities.push_back({name, value});
  }
  return capabilities;
}

}  // namespace

std::vector<Feature> host_features(const EventSources& sources) {
  const NrCpus cpus = count_cpus();
  std::vector<Feature> features = {
      {FeatureId::nrcpus, cpus},
      {FeatureId::cpu_topology, cpu_topology(cpus.available)},
      {FeatureId::total_mem, NumberFeature<u64>{kilobytes(field_of("/proc/meminfo", "MemTotal"))}}};
  const auto add_text = [&](FeatureId id, std::string text) {
    if (!text.empty()) features.push_back({id, StringFeature{std::move(text)}});
  };
  const auto add_list = [&]<class Entry>(FeatureId id, std::vector<Entry> entries) {
    if (!entries.empty()) features.push_back({id, ListFeature<Entry>{std::move(entries)}});
  };
  utsname system{};
  uname(&system);
  add_text(FeatureId::hostname, system.nodename);
  add_text(FeatureId::osrelease, system.release);
  add_text(FeatureId::arch, system.machine);
  add_text(FeatureId::cpudesc, field_of("/proc/cpuinfo", "model name"));
  add_text(FeatureId::cpuid, cpu_id());
  add_list(FeatureId::numa_topology, numa_nodes());

  std::vector<PmuMapping> types;
  std::vector<HybridPmu> kinds_of_core;
  std::vector<PmuCapabilities> capabilities;
  for (const Pmu& pmu : sources.pmus) {
    types.push_back({pmu.type, pmu.name});
    if (pmu.is_core && sources.is_hybrid()) {
      kinds_of_core.push_back({pmu.name, first_line_of(pmu.directory / "cpus")});
    }
    if (std::vector<Capability> own = capabilities_of(pmu); pmu.name == "cpu") {
      add_list(FeatureId::cpu_pmu_caps, std::move(own));
    } else if (!own.empty()) {
      capabilities.push_back({std::move(own), pmu.name});
    }
  }
  add_list(FeatureId::pmu_mappings, std::move(types));
  add_list(FeatureId::hybrid_topology, std::move(kinds_of_core));
  add_list(FeatureId::pmu_caps, std::move(capabilities));
  return features;
}

}  // namespace perfref
