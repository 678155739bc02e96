// Rules on attrs and their ids.
#include <charconv>

#include "perfref/check/agreement.h"
#include "perfref/check/inspection.h"
#include "perfref/format/encoder.h"

namespace perfref {
namespace {

constexpr u32 kLargestInPerf = 144;
constexpr auto kKernelSizes = std::to_array<u32>({64, 72, 80, 96, 104, 112, 120, 128, 136, 144});

// What some readers make of the events as a whole.
struct EventSet {
  bool only_tracepoints = false;
  size_t with_counters = 0;  // So far.
};

class EventRules {
 public:
  EventRules(Inspection& inspection, const Event& event)
      : inspection_(inspection), metadata_(inspection.metadata), event_(event), attr_(event.attr) {}

  void check(const std::set<u64>* tracepoints, EventSet& set) {
    check_size();
    check_bits();
    check_combinations();
    if (inspection_.report.samples != 0) check_for_readers(set);
    if (const auto fault = disagreement(metadata_, event_, inspection_.report.samples != 0)) {
      add(fault->rule, fault->field.c_str(), fault->message);
    }
    check_ids();
    if (attr_.type == EventType::tracepoint && tracepoints != nullptr &&
        !tracepoints->contains(attr_.config)) {
      add("attr.tracepoint-format"_rule, "config",
          formatted("the TRACING_DATA feature has no format for tracepoint {}", attr_.config));
    }
  }

 private:
  void check_size() {
    if (attr_.size == 0 && metadata_.order == ByteOrder::big) {
      add("reader.big-endian"_rule, "size", "a big-endian attr has a size of 0",
          static_cast<u64>(RecordType::header_attr));
    }
    const u32 size = attr_.wire_size();
    if (std::find(kKernelSizes.begin(), kKernelSizes.end(), size) == kKernelSizes.end()) {
      add("attr.odd-size"_rule, "size",
          size > kLargestInPerf ? formatted("perf 7.3 knows no attr of {} bytes", size)
                                : formatted("no kernel has an attr of {} bytes", size),
          size);
    } else if (size > Attr::kPortableSize && metadata_.layout != Layout::pipe) {
      add("attr.newer-size"_rule, "size",
          formatted("perf {} cannot read an attr of {} bytes",
                    size == kLargestInPerf ? "6.1 and 6.12" : "6.1", size),
          size);
    }
  }

  void check_bits() {
    const auto require_known = [&](Rule rule, const char* field, u64 value, u64 known) {
      if ((value & ~known) == 0) return;
      add(rule, field, formatted("{} has the undefined bits {:#x}", field, value & ~known));
    };
    const Rule read_rule =
        attr_.samples(sample_bit("READ")) ? "attr.unknown-layout"_rule : "attr.reserved"_rule;
    require_known("attr.unknown-layout"_rule, "sample_type", attr_.sample_type,
                  known_bits(kSampleBits));
    require_known(read_rule, "read_format", attr_.read_format, known_bits(kReadBits));
    require_known("attr.reserved"_rule, "flags", attr_.flags, known_bits(kAttrFlags));
    require_known("attr.reserved"_rule, "branch_sample_type", attr_.branch_sample_type,
                  known_bits(kBranchBits));
    require_known("attr.reserved"_rule, "reserved_2", attr_.reserved_2, 0);
    require_known("attr.reserved"_rule, "reserved_4", attr_.reserved_4, 0);
  }

  void check_combinations() {
    const Rule impossible = "attr.impossible"_rule;
    if (attr_.samples(sample_bit("WEIGHT")) && attr_.samples(sample_bit("WEIGHT_STRUCT"))) {
      add(impossible, "sample_type", "WEIGHT and WEIGHT_STRUCT exclude each other");
    }
    const bool simd = attr_.simd_regs_enabled != 0;
    if (attr_.samples(sample_bit("REGS_USER")) && attr_.sample_regs_user == 0 && !simd) {
      add(impossible, "sample_type", "REGS_USER is sampled, but sample_regs_user is 0");
    }
    if (attr_.samples(sample_bit("REGS_INTR")) && attr_.sample_regs_intr == 0 && !simd) {
      add(impossible, "sample_type", "REGS_INTR is sampled, but sample_regs_intr is 0");
    }
    if (attr_.samples(sample_bit("READ")) && (attr_.read_format & read_bit("ID")) == 0) {
      add("attr.read-without-id"_rule, "read_format", "READ is sampled, but read_format lacks ID",
          event_.index == 0 ? 0 : 1);
    }
  }

  void check_for_readers(EventSet& set) {
    const bool has_branches = attr_.samples(sample_bit("BRANCH_STACK"));
    if (has_branches && event_.branch_counters) {
      add("reader.branch-counters"_rule, "branch_sample_type", "the branches have counters");
    }
    if ((attr_.branch_sample_type & branch_bit("COUNTERS")) != 0 && ++set.with_counters == 2) {
      add("reader.branch-counters"_rule, "branch_sample_type",
          "a second event asks for branch counters", 1);
    }
    if (!has_branches && attr_.samples(sample_bit("CALLCHAIN")) &&
        (attr_.branch_sample_type & branch_bit("CALL_STACK")) != 0) {
      add("reader.call-stack"_rule, "branch_sample_type",
          "CALL_STACK is set, but BRANCH_STACK is not sampled");
    }
    if (set.only_tracepoints && !attr_.samples(sample_bit("RAW")) &&
        metadata_.layout != Layout::pipe) {
      add("reader.tracepoint-raw"_rule, "sample_type", "the tracepoint does not sample RAW");
    }
    if (attr_.simd_regs_enabled != 0 &&
        attr_.samples(sample_bit("REGS_USER") | sample_bit("REGS_INTR"))) {
      add("reader.simd-registers"_rule, "simd_regs_enabled", "the samples have SIMD registers");
    }
    if (metadata_.layout == Layout::pipe && metadata_.order == ByteOrder::big &&
        attr_.samples(sample_bit("RAW"))) {
      add("reader.big-endian"_rule, "sample_type", "a big-endian pipe has samples with raw data",
          static_cast<u64>(RecordType::sample));
    }
  }

  void check_ids() {
    for (const u64 id : event_.ids) {
      const Event* owner = metadata_.events.find(id);
      if (owner == &event_ || id == 0) continue;
      inspection_.report.add("id.duplicate"_rule, 0, [&] {
        return Finding{.message = formatted("attr {} lists id {} too", owner->index, id),
                       .place = site().place,
                       .field = "ids"};
      });
    }
  }

  [[nodiscard]] Site site() const {
    const std::vector<Container::AttrEntry>& table = inspection_.reader.container().attrs;
    if (event_.index >= table.size()) return inspection_.attr_sites.at(event_.index - table.size());
    const u64 offset = table[event_.index].offset;
    return {{.offset = offset, .subject = formatted("attr {}", event_.index)}, offset};
  }

  void add(Rule rule, const char* field, std::string message, u64 kind = 0) {
    inspection_.report.add(rule, kind, [&] {
      Trace trace(field);
      const Buffer bytes = encode(attr_, metadata_.context(), &trace);
      return about_span(site(), bytes, trace.found.value_or(FieldSpan()), std::move(message));
    });
  }

  Inspection& inspection_;
  const Metadata& metadata_;
  const Event& event_;
  const Attr& attr_;
};

}  // namespace

std::set<u64> tracepoint_ids(const Metadata& metadata) {
  std::set<u64> ids;
  const auto add = [&](const std::vector<TracingData::Format>& formats) {
    constexpr std::string_view kLabel = "\nID: ";
    for (const TracingData::Format& format : formats) {
      const std::string& text = format.text.value;
      const size_t label = text.find(kLabel);
      if (label == std::string::npos) continue;
      u64 id = 0;
      std::from_chars(&text[label + kLabel.size()], text.data() + text.size(), id);
      ids.insert(id);
    }
  };
  if (const auto tracing = metadata.feature<TracingData>(FeatureId::tracing_data)) {
    add(tracing->ftrace_formats);
    for (const TracingData::System& system : tracing->systems) add(system.formats);
  }
  return ids;
}

void check_events(Inspection& inspection) {
  const Metadata& metadata = inspection.metadata;
  // Tracing data that is missing through damage, or does not decode, has its own finding.
  const bool formats_known =
      metadata.has(FeatureId::tracing_data)
          ? metadata.feature<TracingData>(FeatureId::tracing_data).has_value()
          : inspection.reader.status().has_value();
  const std::set<u64> tracepoints = tracepoint_ids(metadata);
  EventSet set{std::ranges::all_of(metadata.events, [](const Event& event) {
    return event.attr.type == EventType::tracepoint;
  })};
  for (const Event& event : metadata.events) {
    EventRules(inspection, event).check(formats_known ? &tracepoints : nullptr, set);
  }
}

}  // namespace perfref
