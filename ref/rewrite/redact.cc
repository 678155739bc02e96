#include "perfref/rewrite/redact.h"

#include <unordered_map>

#include "perfref/format/record_decoder.h"

namespace perfref {
namespace {

// Gives each text a number, in the order of first appearance, which says nothing about the text.
class Pseudonyms {
 public:
  std::string name(Name kind, const std::string& text) {
    if (text.empty()) return text;
    auto& known = numbers_[kind];
    return formatted("{}-{}", kind, known.try_emplace(text, known.size() + 1).first->second);
  }

  // Readers treat some names and endings specially, and those are the kernel's own.
  std::string path(const std::string& text) {
    static constexpr auto kOfKernel = std::to_array<Name>({"",
                                                           "/",
                                                           "//anon",
                                                           "//toolong",
                                                           "//enomem",
                                                           "/dev/zero",
                                                           "/dev/zero (deleted)",
                                                           "/anon_hugepage (deleted)",
                                                           "[heap]",
                                                           "[stack]",
                                                           "[vdso]",
                                                           "[vvar]",
                                                           "[vsyscall]",
                                                           "[vectors]",
                                                           "[sigpage]",
                                                           "[uprobes]",
                                                           "[kernel.kallsyms]",
                                                           "[kernel.kallsyms]_text",
                                                           "[kernel.kallsyms]_stext",
                                                           "[guest.kernel.kallsyms]",
                                                           "[guest.kernel.kallsyms]_text"});
    if (std::ranges::count(kOfKernel, text) != 0) return text;
    if (text.starts_with('[')) return "[" + name("map", text) + "]";
    return "/" + name("path", text) + (text.ends_with(".ko") ? ".ko" : "");
  }

  // A probe's group is named after the program that it is set in.
  std::string event(const std::string& text) {
    if (!text.starts_with("probe_") && !text.starts_with("sdt_")) return text;
    const size_t end = std::min(text.find(':'), text.size());
    return name("probe", text.substr(0, end)) + text.substr(end);
  }

 private:
  std::map<Name, std::unordered_map<std::string, size_t>> numbers_;
};

// The visitor that blanks a layout's bytes, registers and fill, and replaces its texts.
class Blanker {
 public:
  enum class Texts : u8 { replaced, kept };

  Blanker(const Context& surroundings, Pseudonyms& pseudonyms, Texts texts)
      : context(surroundings), pseudonyms_(pseudonyms), texts_(texts) {}

  static void field(Name /*name*/, auto /*value*/) {}
  static void hex(Name /*name*/, auto /*value*/) {}
  static void flags(Name /*name*/, u64 /*word*/, Flags /*names*/) {}
  static void bitfield(Name /*name*/, u64 /*word*/, Flags /*names*/) {}
  static u64 count(Name /*name*/, auto /*width*/, u64 number) { return number; }
  static bool deduced(Name /*name*/, bool flag, auto /*test*/) { return flag; }
  static void hold_back(size_t /*size*/) {}
  static void switch_order(ByteOrder /*order*/) {}
  void group(Name /*name*/, auto& layout) { layout.describe(*this); }

  static void items(Name name, Words& words, Extent /*extent*/) {
    if (name == "values" || name == "vectors" || name == "predicates") words = {};
  }

  template <class T>
  void items(Name /*name*/, std::vector<T>& list, Extent /*extent*/) {
    for (T& item : list) describe_item(*this, item);
  }

  static void bytes(Name /*name*/, Buffer& value, Extent /*extent*/) {
    std::ranges::fill(value, 0);
  }
  static void bytes(Name /*name*/, Bytes& value, Extent /*extent*/) {
    static const Buffer zeros(RecordHeader::kLargestRecord);
    value = at_most(zeros, value.size());
  }

  static void reserved(Name /*name*/, Bytes& value, u64 /*size*/) { value = {}; }
  static void padding(Name /*name*/, std::optional<Bytes>& extra, size_t /*unit*/) {
    extra.reset();
  }

  void text(Name name, Text& text, size_t unit, Extent /*extent*/) {
    const std::string& value = text.value;
    if (texts_ == Texts::kept) {
      text = unit == 0 ? value : pseudonyms_.event(value);
    } else if (name == "filename" || name == "path") {
      text = pseudonyms_.path(value);
    } else {
      text = pseudonyms_.name(name == "comm" ? "task" : "text", value);
    }
  }

  Context context;

 private:
  Pseudonyms& pseudonyms_;
  Texts texts_;
};

// What the machine, the kernel and the events are, and nothing of who used them.
bool describes_machine(FeatureId id) {
  using enum FeatureId;
  static constexpr auto kIds =
      std::to_array({tracing_data,    osrelease,    version,         arch,         nrcpus,
                     cpudesc,         cpuid,        total_mem,       event_desc,   cpu_topology,
                     numa_topology,   branch_stack, pmu_mappings,    stat,         cache,
                     sample_time,     mem_topology, clockid,         cpu_pmu_caps, clock_data,
                     hybrid_topology, pmu_caps,     cpu_domain_info, e_machine,    cln_size});
  return std::ranges::count(kIds, id) != 0;
}

// A trace's description may hold the paths of its filters, and is of no use without the trace.
bool can_be_blanked(const Record& record) {
  using enum RecordType;
  const auto& body = record.body;
  if (simpleperf::is_wide(static_cast<u32>(record.type))) {
    return std::holds_alternative<simpleperf::EventIds>(body) ||
           std::holds_alternative<simpleperf::Callchain>(body);
  }
  return !std::holds_alternative<Opaque>(body) && record.type != auxtrace &&
         record.type != auxtrace_info && record.type != header_tracing_data &&
         record.type != header_event_type;
}

class Redact final : public Stage {
 private:
  static constexpr const char* kCannotBlank = "whose content may be private";
  using Texts = Blanker::Texts;

  void on_form(Form form) override {
    form.event_types.clear();
    next().set_form(std::move(form));
  }

  void on_event(HeaderAttr event) override {
    std::ranges::fill(event.attr.tail, 0);
    next().add_event(std::move(event));
  }

  void on_feature(FeatureId id, Buffer section) override {
    using enum FeatureId;
    const bool is_known = describes_machine(id) || id == build_id || id == hostname ||
                          id == cmdline || id == group_desc;
    Feature feature{.id = id};
    if (!is_known || !decode_feature(section, feature, metadata().context())) {
      return drop(id, kCannotBlank);
    }
    Blanker blanker(metadata().context(), pseudonyms_,
                    describes_machine(id) ? Texts::kept : Texts::replaced);
    feature.describe_section(blanker);
    restore_needed(feature);
    pass(std::move(feature), metadata().context());
  }

  // Readers need these few values, and tell a dialect by the first word of the command line.
  void restore_needed(Feature& feature) const {
    const std::string program(dialect_name(metadata().dialect));
    if (auto* tracing = std::get_if<TracingData>(&feature.body)) {
      tracing->magic = TracingData().magic;
      tracing->kallsyms = tracing->printk_formats = tracing->saved_cmdlines = {};
    } else if (auto* command = std::get_if<Cmdline>(&feature.body)) {
      if (!command->args.empty()) command->args.front() = program;
    } else if (auto* groups = std::get_if<ListFeature<Group>>(&feature.body)) {
      for (Group& group : groups->entries) group.name = Group().name;
    } else if (auto* line = std::get_if<StringFeature>(&feature.body)) {
      if (feature.id == FeatureId::cmdline) line->value = program;
      if (feature.id == FeatureId::hostname) line->value = "host";
    }
  }

  void on_record(const RawRecord& raw) override {
    const Context context = metadata().context(raw);
    Record* record = decoder_.decode(raw, context.event);
    if (record == nullptr || metadata().is_stray(raw, context.event) || !can_be_blanked(*record))
      return drop(raw, kCannotBlank);
    Blanker blanker(context, pseudonyms_,
                    raw.type == RecordType::event_update ? Texts::kept : Texts::replaced);
    record->describe(blanker);
    pass(*record, context, raw);
  }

  void on_finish() override {
    for (const char* text :
         {"the host name, the command line, task names, paths and symbol names, to numbered "
          "stand-ins",
          "stack dumps, registers, raw and AUX data, build ids and padding, to zeros"}) {
      ledger().note(Effect::changed, text);
    }
    for (const char* text :
         {"addresses, in samples, callchains, branches and mappings",
          "times, the date, counter values, and the numbers of processes, devices and inodes",
          "the names and settings of the events, and the formats of tracepoints",
          "the versions of the kernel and the recorder, and the machine's CPUs, memory and PMUs"}) {
      ledger().note(Effect::remains, text);
    }
  }

  RecordDecoder decoder_{metadata()};
  Pseudonyms pseudonyms_;
};

}  // namespace

std::unique_ptr<Stage> redact_stage() { return std::make_unique<Redact>(); }

}  // namespace perfref
