// Events that a kernel could have opened together, and features that agree with them.
#include <format>

#include "perfref/file/feature_records.h"
#include "property/generator_filler.h"

namespace perfref::generator {
namespace {

// Without IDENTIFIER, events must agree on these for their ids to be in the same place.
constexpr u64 kAroundId = sample_bit("IP") | sample_bit("TID") | sample_bit("TIME") |
                          sample_bit("ADDR") | sample_bit("ID") | sample_bit("STREAM_ID") |
                          sample_bit("CPU") | sample_bit("IDENTIFIER");

void make_possible(Attr& attr) {
  if (attr.samples(sample_bit("WEIGHT"))) attr.sample_type &= ~sample_bit("WEIGHT_STRUCT");
  if (attr.sample_regs_user == 0) attr.sample_type &= ~sample_bit("REGS_USER");
  if (attr.sample_regs_intr == 0) attr.sample_type &= ~sample_bit("REGS_INTR");
  if (attr.samples(sample_bit("READ"))) attr.read_format |= read_bit("ID");
}

// perf 6.1 refuses an attr with a bit that it does not know.
void make_portable(Attr& attr) {
  attr.type = EventType::software;
  attr.flags &= attr_flag("defer_callchain") - 1;
  attr.branch_sample_type &= branch_bit("COUNTERS") - 1;
  attr.aux_action = 0;
  // It crashes on a callchain whose call stack is said to be in branches that are not sampled.
  if (!attr.samples(sample_bit("BRANCH_STACK"))) attr.branch_sample_type = 0;
}

void agree_with(const Attr& first, Attr& attr) {
  const auto copy = [](u64 bits, u64 from, u64& to) { to = (to & ~bits) | (from & bits); };
  copy(attr_flag("sample_id_all"), first.flags, attr.flags);
  copy(first.samples(sample_bit("IDENTIFIER")) ? sample_bit("IDENTIFIER") : kAroundId,
       first.sample_type, attr.sample_type);
}

// Brings a filled feature into line with the format and with the rest of the recording.
struct FeatureMender {
  void operator()(auto& /*body*/) {}

  void operator()(NrCpus& cpus) {
    cpus.available = choices.one_of<u32>({1, 2, 3, 8, 64, 65, 256});
    cpus.online = cpus.available - static_cast<u32>(choices.up_to(cpus.available / 2));
  }

  void operator()(TracingData& tracing) {
    const TracingData usual;
    tracing.magic = usual.magic;
    tracing.version = choices.one_of({"0.6", "0.5"});
    tracing.long_size = choices.one_of<u8>({8, 4});
    tracing.page_size = usual.page_size;
    tracing.header_page_tag = usual.header_page_tag;
    tracing.header_page.value += '\n';
    tracing.header_event_tag = usual.header_event_tag;
    for (const Event& event : metadata.events) {
      if (event.attr.type != EventType::tracepoint) continue;
      const std::string format = std::format("name: probe\nID: {}\n", event.attr.config);
      tracing.systems.push_back({"generated", {{format}}});
    }
  }

  void operator()(BuildIds& ids) {
    for (BuildIds::Entry& entry : ids.entries) {
      entry.record_type = 0;
      entry.misc = choices.one_of<u16>({misc::kUser, misc::kKernel | misc::kBuildIdSize});
      entry.id.pid = -1;
    }
  }

  void operator()(EventDesc& described) {
    described = {.attr_size = 0};
    for (const Event& event : metadata.events) {
      described.attr_size = std::max(described.attr_size, event.attr.size);
    }
    for (const Event& event : metadata.events) {
      described.events.push_back({.attr = resized(event.attr, described.attr_size),
                                  .name = std::format("event{}", event.index),
                                  .ids = event.ids});
    }
  }

  void operator()(CpuTopology& topology) {
    const u32 available = metadata.context().cpus_available;
    for (CpuTopology::Cpu& cpu : topology.cpus)
      cpu.socket_id = static_cast<i32>(choices.index(available));
    for (std::vector<Text>* list : {&topology.packages, &topology.cores, &topology.dies}) {
      list->resize(std::min<size_t>(list->size(), available));
    }
  }

  void operator()(CpuDomainInfo& info) {
    info.max_domains = info.cpus.size() > 8 ? 1 : 4;  // So that it fits in a pipe's record.
    u32 number = 0;
    for (CpuDomainInfo::Cpu& cpu : info.cpus) {
      cpu.cpu = number++;
      cpu.domains.resize(std::min<size_t>(cpu.domains.size(), info.max_domains));
      for (u32 i = 0; i < cpu.domains.size(); ++i) cpu.domains[i].domain = i;
    }
  }

  void operator()(ListFeature<Group>& groups) {
    const auto events = static_cast<u32>(metadata.events.size());
    size_t kept = 0;
    for (u32 next = 0; next < events && kept < groups.entries.size(); ++kept) {
      Group& group = groups.entries[kept];
      group.leader = static_cast<u32>(choices.between(next, events - 1));
      group.members = static_cast<u32>(choices.between(1, events - group.leader));
      next = group.leader + group.members;
    }
    groups.entries.resize(kept);
  }

  // Only the writer knows where the records lie.
  void operator()(AuxtraceIndex& index) { index.entries.clear(); }

  // The records come later, so this spans any time that they may have, or else says nothing.
  void operator()(SampleTime& time) {
    time = choices.one_in(2) ? SampleTime{1, time.last | u64{1} << 63} : SampleTime();
  }

  Choices& choices;
  const Metadata& metadata;
};

// perf acts on these: it parses their opaque parts, or takes the file for one of `perf stat`.
bool upsets_perf(FeatureId id) {
  using enum FeatureId;
  return id == tracing_data || id == stat || id == bpf_prog_info || id == bpf_btf || id == arch ||
         id > pmu_caps;
}

bool is_wanted(FeatureId id, Choices& choices, Reach reach, const Metadata& metadata) {
  using enum FeatureId;
  const auto is_tracepoint = [](const Event& e) { return e.attr.type == EventType::tracepoint; };
  const auto has_branches = [](const Event& e) {
    return e.attr.samples(sample_bit("BRANCH_STACK"));
  };
  if (id == dir_format || id == compressed) return false;  // These follow from the form.
  if (id == hostname) return true;  // perf needs it to read a big-endian bitmap.
  if (id == nrcpus) return !choices.one_in(8);
  if (id == tracing_data && std::ranges::any_of(metadata.events, is_tracepoint)) return true;
  if (id == branch_stack && std::ranges::none_of(metadata.events, has_branches)) return false;
  if ((id == cpu_topology || id == cpu_domain_info) && !metadata.has(nrcpus)) return false;
  return (reach == Reach::everything || !upsets_perf(id)) && choices.one_in(4);
}

}  // namespace

Attr choose_attr(Choices& choices, Reach reach, Content& content) {
  const u32 size = choices.one_of<u32>({128, 64, 72, 80, 96, 104, 112, 120, 136, 144, 176, 192});
  Filler filler(choices, content);
  filler.pin("size", reach == Reach::everything ? size : std::min(size, Attr::kPortableSize));
  filler.pin("type", choices.up_to(static_cast<u64>(EventType::breakpoint)));
  Attr attr;
  attr.describe(filler);
  make_possible(attr);
  if (reach == Reach::perf_6_1) make_portable(attr);
  return attr;
}

Feature choose_feature(FeatureId id, Choices& choices, Reach reach, Content& content) {
  Filler filler(choices, content);
  filler.pin("version", 1);
  filler.pin("events", 0);  // An attr's size decides what follows it, so the mender adds them.
  if (reach == Reach::perf_6_1) filler.pin("no_pid", 0);
  Feature feature{.id = id};
  feature.describe_section(filler);
  std::visit(FeatureMender{choices, content.metadata}, feature.body);
  return feature;
}

void choose_events(Choices& choices, Reach reach, Content& content) {
  const size_t count = choices.one_of<size_t>({1, 1, 2, 2, 3, 6});
  const size_t descriptors = choices.one_of<size_t>({1, 1, 2, 2, 4, 4, 8, 256});
  u64 next_id = choices.one_of<u64>({1, 1000, u64{1} << 32, u64{1} << 63});
  EventTable& events = content.metadata.events;
  while (events.size() < count) {
    Attr attr = choose_attr(choices, reach, content);
    if (count > 1 && !attr.samples(sample_bit("IDENTIFIER"))) attr.sample_type |= sample_bit("ID");
    if (!events.empty()) agree_with(events.first()->attr, attr);
    std::vector<u64> ids(descriptors);
    for (u64& id : ids) id = next_id++;
    content.metadata.add_event(std::move(attr), std::move(ids));
  }
}

void choose_features(Choices& choices, Reach reach, Content& content) {
  for (const FeatureKind& kind : feature_kinds(Dialect::perf).common) {
    if (!is_wanted(kind.id, choices, reach, content.metadata)) continue;
    Feature feature = choose_feature(kind.id, choices, reach, content);
    Buffer section = must(encode_feature(feature, content.metadata.context()));
    if (!fits_in_record(section)) continue;
    content.metadata.set_feature(kind.id, std::move(section));
    content.features.push_back(std::move(feature));
  }
}

}  // namespace perfref::generator
