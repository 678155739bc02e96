// Rules on each feature, and on its agreement with the rest of the recording.

#include "perfref/check/inspection.h"

namespace perfref {
namespace {

// The most entries that perf 7.3 takes.
constexpr size_t kMostCpus = 1 << 20;
constexpr size_t kMostNodesOrPmus = 4096;
constexpr size_t kMostGroupsOrCaches = 32768;
constexpr size_t kMostBpfEntries = 131072;
constexpr size_t kMostCapabilities = 512;
constexpr size_t kMostDomains = 64;
constexpr size_t kMostPathBytes = 4095;

// Whether it starts as libtraceevent requires.
bool is_event_format(const TracingData::Format& format) {
  return format.text.value.starts_with("name: ") && format.text.value.contains("\nID: ");
}

class FeatureRules {
 public:
  FeatureRules(const Metadata& metadata, FeatureId id, Bytes section, const FeatureSetting& setting,
               Report& report)
      : metadata_(metadata),
        setting_(setting),
        report_(report),
        context_(metadata_.context()),
        id_(id),
        section_(section) {}

  void check() {
    const FeatureKind* kind = feature_kinds(metadata_.dialect).by_id(id_);
    if (kind != nullptr && is_private()) {
      add("dialect.private"_rule, "", "the recording has features of its producer's own", 0);
    }
    if (kind != nullptr && metadata_.dialect != Dialect::perf) check_as_perf();
    const auto has_branches = [](const Event& event) {
      return event.attr.samples(sample_bit("BRANCH_STACK"));
    };
    if (id_ == FeatureId::branch_stack && std::ranges::none_of(metadata_.events, has_branches)) {
      add("feature.branch-stack"_rule, "", "the feature is set, but no event samples branches");
    }
    if (kind == nullptr) {
      add("feature.unknown"_rule, "data", "this feature is unknown");
      report_.not_checked("the content of unknown features");
    } else if ((id_ == FeatureId::cpu_topology || id_ == FeatureId::cpu_domain_info) &&
               !metadata_.has(FeatureId::nrcpus)) {
      if (setting_.others_complete) {
        add("feature.needs-nrcpus"_rule, "", "this feature is there, but NRCPUS is not");
      }
    } else if (section_.empty()) {
      FeatureBody body;
      kind->select(body);
      const bool may_be_empty = std::holds_alternative<Empty>(body) || is_private() ||
                                std::holds_alternative<BuildIds>(body);
      if (!may_be_empty) add("feature.empty"_rule, "", "the section is empty");
    } else {
      check_content();
    }
  }

 private:
  [[nodiscard]] bool is_private() const { return static_cast<u64>(id_) >= kFirstPrivateFeature; }

  void check_as_perf() {
    Context as_perf = context_;
    as_perf.dialect = Dialect::perf;
    if (Feature feature{.id = id_}; decode_feature(section_, feature, as_perf)) return;
    add("reader.dialect-feature"_rule, "",
        formatted("{} gives this feature another layout than perf's",
                  dialect_name(metadata_.dialect)));
  }

  void check_content() {
    Feature feature{.id = id_};
    Trace trace;
    decode_feature(section_, feature, context_, &trace);
    const auto* tracing = std::get_if<TracingData>(&feature.body);
    if (tracing != nullptr && as_text(tracing->magic) != TracingData::kMagic) {
      return add("feature.tracing-data"_rule, "magic",
                 "the tracing data has the wrong magic bytes");
    }
    if (trace.overrun) {
      const Rule rule = trace.overrun->past_limit ? "limit.exceeded"_rule : "feature.overrun"_rule;
      return add(is_private() ? "dialect.malformed"_rule : rule, trace.overrun->field,
                 trace.overrun->message);
    }
    if (trace.unterminated) {
      return add(is_private() ? "dialect.malformed"_rule : "text.unterminated"_rule,
                 *trace.unterminated, trace.unterminated->path + " has no NUL");
    }
    // A record, unlike a section, may be padded.
    const Bytes extra = feature.extra.value_or(Bytes());
    const bool padding = extra.size() < 8 && all_zero(extra) && setting_.in_record;
    if (!extra.empty() && !padding) {
      add("feature.leftover"_rule, "extra",
          formatted("the section has {} more than its fields", counted(extra.size(), "byte")));
    }
    const auto* topology = std::get_if<CpuTopology>(&feature.body);
    if (topology != nullptr && (topology->no_cpus || topology->no_dies) && !extra.empty()) {
      add("reader.topology-padding"_rule, "extra", "bytes follow an early form of the topology");
    }
    std::visit([&](const auto& body) { judge(body); }, feature.body);
  }

  void judge(const auto& /*body*/) {}
  void judge(const ClockData& clock) { require_version(clock.version); }

  void judge(const ListFeature<PmuMapping>& pmus) { limit(pmus.entries, kMostNodesOrPmus); }
  void judge(const ListFeature<HybridPmu>& pmus) { limit(pmus.entries, kMostNodesOrPmus); }
  void judge(const ListFeature<BpfProgram>& programs) { limit(programs.entries, kMostBpfEntries); }
  void judge(const ListFeature<BpfBtf>& types) { limit(types.entries, kMostBpfEntries); }
  void judge(const ListFeature<Capability>& list) { limit(list.entries, kMostCapabilities); }

  void judge(const ListFeature<PmuCapabilities>& pmus) {
    limit(pmus.entries, kMostNodesOrPmus);
    for (const PmuCapabilities& pmu : pmus.entries) limit(pmu.capabilities, kMostCapabilities);
  }

  void judge(const ListFeature<NumaNode>& nodes) {
    limit(nodes.entries, kMostNodesOrPmus);
    for (size_t i = 0; i < nodes.entries.size(); ++i) {
      const std::string& cpus = nodes.entries[i].cpus.value;
      if (cpus.find_first_not_of("0123456789,- \n") == std::string::npos) continue;
      add("feature.topology"_rule, formatted("entries[{}].cpus", i),
          quote(cpus.substr(0, 40)) + " is not a list of CPUs");
    }
  }

  void judge(const Caches& caches) {
    require_version(caches.version);
    limit(caches.entries, kMostGroupsOrCaches);
  }

  void judge(const MemTopology& memory) {
    require_version(memory.version);
    limit(memory.entries, kMostNodesOrPmus);
  }

  void judge(const DirFormat& format) {
    if (format.version != 0) require_version(format.version);
  }

  void judge(const TracingData& tracing) {
    const auto require = [&](bool holds, const char* field, const char* what) {
      if (!holds) add("feature.tracing-data"_rule, field, formatted("{} is {}", field, what));
    };
    require(tracing.page_size != 0, "page_size", "0");
    require(tracing.header_page_tag.value == "header_page", "header_page_tag", "wrong");
    require(!tracing.header_page.value.empty(), "header_page", "empty");
    require(tracing.header_event_tag.value == "header_event", "header_event_tag", "wrong");
    bool parses = std::ranges::all_of(tracing.ftrace_formats, is_event_format);
    for (const TracingData::System& system : tracing.systems) {
      parses &= std::ranges::all_of(system.formats, is_event_format);
    }
    if (!parses)
      add("reader.tracing-format"_rule, "", "a format does not start with a name and an ID");
  }

  void judge(const BuildIds& ids) {
    for (size_t i = 0; i < ids.entries.size(); ++i) {
      const BuildIds::Entry& entry = ids.entries[i];
      if ((entry.misc & misc::kBuildIdSize) != 0 && entry.id.build_id_size > kBuildIdRoom) {
        add("build-id.size"_rule, formatted("entries[{}].build_id_size", i),
            formatted("the build id claims {} bytes", entry.id.build_id_size));
      }
      if ((entry.misc & misc::kBuildIdSize) != 0 && entry.no_pid) {
        add("reader.old-build-id"_rule, formatted("entries[{}].misc", i),
            "the entry has a length, but no pid");
      }
      limit(entry.id.filename.value, kMostPathBytes);
    }
  }

  void judge(const NrCpus& cpus) {
    if (cpus.online <= cpus.available && cpus.available <= kMostCpus) return;
    add("feature.cpu-count"_rule, "available",
        formatted("{} CPUs are available, and {} online", cpus.available, cpus.online));
  }

  void judge(const CpuTopology& topology) {
    for (const auto& [name, list] :
         {std::pair("packages", &topology.packages), std::pair("cores", &topology.cores),
          std::pair("dies", &topology.dies)}) {
      if (list->size() <= context_.cpus_available) continue;
      add("feature.topology"_rule, name + std::string(".count"),
          formatted("there are {} {} for {} CPUs", list->size(), name, context_.cpus_available));
    }
    // perf expects any id of these two, whose firmware numbers the sockets as it likes.
    const std::string arch =
        metadata_.feature<StringFeature>(FeatureId::arch).value_or(StringFeature()).value.value;
    if (arch.starts_with("s390") || arch.starts_with("aarch64")) return;
    for (size_t i = 0; i < topology.cpus.size(); ++i) {
      const i32 socket = topology.cpus[i].socket_id;
      if (socket == -1 || static_cast<u32>(socket) <= context_.cpus_available) continue;
      return add("reader.socket-id"_rule, formatted("cpus[{}].socket_id", i),
                 formatted("there is a socket {} among {} CPUs", socket, context_.cpus_available));
    }
  }

  void judge(const CpuDomainInfo& info) {
    if (info.max_domains > kMostDomains) {
      add("feature.too-many"_rule, "max_domains", formatted("{} domains", info.max_domains));
    }
    std::set<u32> cpus;
    for (size_t i = 0; i < info.cpus.size(); ++i) {
      const CpuDomainInfo::Cpu& cpu = info.cpus[i];
      bool sound = cpu.cpu < context_.cpus_available && cpus.insert(cpu.cpu).second;
      std::set<u32> domains;
      for (const CpuDomainInfo::Domain& domain : cpu.domains) {
        sound &= domain.domain < info.max_domains && domains.insert(domain.domain).second;
      }
      if (sound) continue;
      add("feature.topology"_rule, formatted("cpus[{}].cpu", i),
          formatted("CPU {}, or one of its domains, is out of range or repeated", cpu.cpu));
    }
  }

  void judge(const EventDesc& described) {
    const EventTable& events = metadata_.events;
    if (described.events.size() != events.size()) {
      return add("feature.event-count"_rule, "events.count",
                 formatted("it describes {}, and the recording has {}",
                           counted(described.events.size(), "event"), events.size()));
    }
    const auto essence = [](const Attr& attr) {
      return std::tuple(attr.type, attr.config, attr.sample_type, attr.read_format);
    };
    for (const Event& event : events) {
      const EventDesc::Entry& entry = described.events[event.index];
      const auto field = [&](Name name) { return formatted("events[{}].{}", event.index, name); };
      if (entry.attr.wire_size() > described.attr_size) {
        add("feature.event-attr"_rule, field("attr.size"),
            formatted("the attr has {} bytes, and attr_size is {}", entry.attr.wire_size(),
                      described.attr_size));
      } else if (essence(entry.attr) != essence(event.attr)) {
        add("feature.event-attr"_rule, field("attr.type"),
            formatted("the type, config, sample_type or read_format is not that of attr {}",
                      event.index));
      }
      if (!lists_only_ids_of(event, entry.ids)) {
        add("feature.event-ids"_rule, field("ids.count"),
            formatted("the ids are not those of attr {}", event.index));
      }
    }
  }

  // The event may have more, since simpleperf adds ids in mid-stream.
  [[nodiscard]] bool lists_only_ids_of(const Event& event, const std::vector<u64>& ids) const {
    return event.ids.empty() || std::all_of(ids.begin(), ids.end(), [&](u64 id) {
             return metadata_.events.find(id) == &event;
           });
  }

  void judge(const ListFeature<Group>& groups) {
    limit(groups.entries, kMostGroupsOrCaches);
    u64 end = 0;
    for (size_t i = 0; i < groups.entries.size(); ++i) {
      const Group& group = groups.entries[i];
      const bool in_order = group.leader >= end;
      end = u64{group.leader} + group.members;
      if (in_order && group.members != 0 && end <= metadata_.events.size()) continue;
      return add("feature.groups"_rule, formatted("entries[{}].leader", i),
                 formatted("a group of {} cannot start at attr {} of {}", group.members,
                           group.leader, metadata_.events.size()));
    }
  }

  void judge(const simpleperf::UncountedAuxtraceIndex& uncounted) { judge(uncounted.index); }

  void judge(const AuxtraceIndex& index) {
    if (metadata_.layout == Layout::pipe) {
      return add("feature.auxtrace-index"_rule, "", "perf fails on an index in a pipe");
    }
    const Section data = setting_.data;
    for (size_t i = 0; i < index.entries.size(); ++i) {
      const Section entry = index.entries[i];
      if (entry.offset >= data.offset && entry.end() <= data.end()) continue;
      add("feature.auxtrace-index"_rule, formatted("entries[{}].offset", i),
          formatted("{:#x} is outside the data section", entry.offset));
    }
  }

  void judge(const SampleTime& time) {
    const SampleTime& sampled = setting_.sampled;
    if (time.first > time.last) {
      add("feature.sample-time"_rule, "last",
          formatted("the last sample, at {}, is before the first, at {}", time.last, time.first));
    } else if (time.last != 0 && (sampled.first < time.first || sampled.last > time.last)) {
      add("feature.sample-time"_rule, sampled.first < time.first ? "first" : "last",
          formatted("it gives {} to {}, and the samples run from {} to {}", time.first, time.last,
                    sampled.first, sampled.last));
    }
  }

  void judge(const Compression& compression) {
    if (compression.mmap_len == 0 || compression.mmap_len % 4096 != 0) {
      add("feature.compression"_rule, "mmap_len",
          formatted("mmap_len is {}, which perf 7.3 refuses", compression.mmap_len));
    } else if (compression.method != Compression::kZstd) {
      add("feature.compression"_rule, "method",
          formatted("the method is {}, and zstd is 1", compression.method));
    }
  }

  void require_version(u64 version) {
    if (version != 1)
      add("feature.version"_rule, "version", formatted("its version is {}", version));
  }

  void limit(const auto& list, size_t most) {
    if (list.size() <= most) return;
    add("feature.too-many"_rule, "entries.count",
        formatted("it has a list of {}, and perf takes {}", list.size(), most));
  }

  void add(Rule rule, const FieldSpan& span, std::string message) {
    report_.add(rule, static_cast<u64>(id_),
                [&] { return about_span(setting_.site, section_, span, std::move(message)); });
  }

  void add(Rule rule, const std::string& field, std::string message, std::optional<u64> kind = {}) {
    report_.add(rule, kind.value_or(static_cast<u64>(id_)), [&] {
      Feature scratch{.id = id_};
      Trace trace(field);
      decode_feature(section_, scratch, context_, &trace);
      return about_span(setting_.site, section_, trace.found.value_or(FieldSpan()),
                        std::move(message));
    });
  }

  const Metadata& metadata_;
  const FeatureSetting& setting_;
  Report& report_;
  Context context_;
  FeatureId id_;
  Bytes section_;
};

// A producer's own mistake makes its features all too long or all too short. Some of each means
// that they are being read from one another's sections.
void suspect_table(Inspection& inspection) {
  const std::vector<Report::Entry>& found = inspection.report.entries;
  const auto count = [&](Rule rule) {
    return std::ranges::count(found, rule,
                              [](const Report::Entry& entry) { return entry.finding.rule; });
  };
  const Container& container = inspection.reader.container();
  if (container.features.empty() || count("feature.overrun"_rule) == 0 ||
      count("feature.leftover"_rule) < 2)
    return;
  inspection.report.add(
      {.rule = "feature.table"_rule,
       .message = "the feature table's sections do not suit the features that the bitmap names",
       .place = {.offset = container.header.data.end()},
       .cause = "The table starts where the data ends, with an entry for each bit: are data.size "
                "and the bitmap right?"});
  inspection.report.not_checked("the content of the features");
}

}  // namespace

void check_feature(const Metadata& metadata, FeatureId id, Bytes section,
                   const FeatureSetting& setting, Report& report) {
  FeatureRules(metadata, id, section, setting, report).check();
}

void check_features(Inspection& inspection) {
  const Container& container = inspection.reader.container();
  for (const auto& [id, section] : inspection.metadata.features()) {
    const FeatureSetting setting{inspection.site_of(id), inspection.feature_sites.contains(id),
                                 container.features_complete, container.header.data,
                                 inspection.sampled};
    check_feature(inspection.metadata, id, section, setting, inspection.report);
  }
  suspect_table(inspection);
}

}  // namespace perfref
