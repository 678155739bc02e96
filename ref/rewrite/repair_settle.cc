#include "perfref/rewrite/repair_settle.h"

#include "perfref/check/agreement.h"
#include "perfref/check/inspection.h"
#include "perfref/check/profiles.h"
#include "perfref/format/encoder.h"
#include "perfref/rewrite/tracepoints.h"

namespace perfref {
namespace {

// Why records cannot be decoded with these events, if they cannot.
std::optional<Finding> obstacle_in(const Outline& outline) {
  Metadata metadata;
  outline.describe_to(metadata);
  const auto about = [](Rule rule, const std::string& what) {
    return Finding{.rule = rule, .message = "nothing can be recovered, as " + what};
  };
  for (const Event& event : metadata.events) {
    const Attr& attr = event.attr;
    const std::string name = formatted("attr {}", event.index);
    if ((attr.sample_type & ~known_bits(kSampleBits)) != 0 ||
        (attr.samples(sample_bit("READ")) && (attr.read_format & ~known_bits(kReadBits)) != 0)) {
      return about("attr.unknown-layout"_rule, name + " asks for sample fields that are unknown");
    }
    if (needed_size(attr) + FileHeader::kSectionSize > limits::kAttrBytes) {
      return about("limit.exceeded"_rule, name + " is too long for an attr table");
    }
    const std::optional<Finding> fault = disagreement(metadata, event, outline.has_samples);
    if (fault && fault->rule != "reader.no-id"_rule) {
      return about("attr.id-position"_rule,
                   "the records of " + name + " cannot be told from others");
    }
  }
  if (metadata.events.empty() && outline.has_samples) {
    return about("attr.none"_rule, "no attr says how to read the samples");
  }
  return std::nullopt;
}

class Settler {
 public:
  Settler(Outline& outline, bool damaged, Ledger& ledger)
      : outline_(outline), context_{.order = outline.order}, damaged_(damaged), ledger_(ledger) {}

  void run() {
    remove_unfinished_mark();
    if (damaged_) mend_events();
    for (HeaderAttr& event : outline_.events) shrink(event.attr);
    while (drop_faulty_feature()) continue;
    if (std::optional<Finding> obstacle = obstacle_in(outline_)) fail(std::move(*obstacle));
    shrink_described_attrs();
    if (damaged_) complete_tracing_data();
    if (outline_.is_compressed && !outline_.features.contains(FeatureId::compressed)) {
      ledger_.note(Effect::rebuilt, "feature COMPRESSED, without which perf does not decompress");
    }
  }

 private:
  template <class Body>
  [[nodiscard]] std::optional<Body> feature(FeatureId id) const {
    const auto found = outline_.features.find(id);
    Body body;
    const bool decodes = found != outline_.features.end() && decode(found->second, body, context_);
    return decodes ? std::optional(std::move(body)) : std::nullopt;
  }

  void remove_unfinished_mark() {
    std::string version =
        feature<StringFeature>(FeatureId::version).value_or(StringFeature()).value.value;
    while (version.ends_with(kUnfinishedMark)) {
      version.resize(version.size() - kUnfinishedMark.size());
      outline_.features[FeatureId::version] = encode(StringFeature{version}, context_);
    }
  }

  // EVENT_DESC has a copy of each attr and of its ids.
  void mend_events() {
    std::vector<HeaderAttr> copies;
    for (const EventDesc::Entry& entry :
         feature<EventDesc>(FeatureId::event_desc).value_or(EventDesc()).events) {
      copies.push_back({entry.attr, entry.ids});
    }
    if (outline_.layout == Layout::pipe) drop_repeated_events();
    if (copies.size() > outline_.events.size() || (!copies.empty() && obstacle_in(outline_))) {
      outline_.events = copies;
      ledger_.note(Effect::rebuilt, "the attrs, from their copies in EVENT_DESC");
    }
    if (copies.size() == outline_.events.size()) restore_ids(copies);
    drop_shared_ids();
  }

  // Streams that were joined declare the same event again.
  void drop_repeated_events() {
    std::set<std::string> seen;
    std::erase_if(outline_.events, [&](const HeaderAttr& event) {
      return !event.ids.empty() && !seen.emplace(as_text(encode(event, context_))).second;
    });
  }

  void restore_ids(const std::vector<HeaderAttr>& copies) {
    std::map<u64, size_t> owners;
    for (size_t i = 0; i < copies.size(); ++i) {
      for (const u64 id : copies[i].ids) owners.emplace(id, i);
    }
    for (size_t i = 0; i < copies.size(); ++i) {
      std::vector<u64>& ids = outline_.events[i].ids;
      const std::set<u64> listed(ids.begin(), ids.end());
      std::erase_if(ids, [&](u64 id) { return owners.contains(id) && owners[id] != i; });
      for (const u64 id : copies[i].ids) {
        if (listed.contains(id)) continue;
        ids.push_back(id);
        ledger_.count(Effect::rebuilt, 1, "event id", "from EVENT_DESC");
      }
    }
  }

  // The records of an id that two events list could belong to either.
  void drop_shared_ids() {
    std::map<u64, const HeaderAttr*> owners;
    std::set<u64> shared;
    for (const HeaderAttr& event : outline_.events) {
      for (const u64 id : event.ids) {
        if (id != 0 && owners.try_emplace(id, &event).first->second != &event) shared.insert(id);
      }
    }
    for (HeaderAttr& event : outline_.events) {
      std::erase_if(event.ids, [&](u64 id) { return shared.contains(id); });
    }
    ledger_.count(Effect::dropped, shared.size(), "id", "listed by more than one event");
  }

  bool shrink(Attr& attr) {
    if (attr.size != 0 && attr.size < Attr::kFirstSize) attr.size = Attr::kFirstSize;
    const u32 size = std::max(Attr::kPortableSize, needed_size(attr));
    if (attr.size <= size) return false;
    ledger_.note(Effect::changed, formatted("the attrs, to the {} bytes that hold all their "
                                            "fields, as older perfs refuse more",
                                            size));
    attr = resized(attr, size);
    return true;
  }

  void shrink_described_attrs() {
    auto described = feature<EventDesc>(FeatureId::event_desc);
    if (!described) return;
    bool shrunk = false;
    described->attr_size = 0;
    for (EventDesc::Entry& entry : described->events) {
      shrunk |= shrink(entry.attr);
      entry.slack = {};
      described->attr_size = std::max(described->attr_size, entry.attr.wire_size());
    }
    if (shrunk) outline_.features[FeatureId::event_desc] = encode(*described, context_);
  }

  void complete_tracing_data() {
    Metadata metadata;
    outline_.describe_to(metadata);
    if (auto section = completed_tracing_data(metadata, metadata.events, ledger_)) {
      outline_.features[FeatureId::tracing_data] = std::move(*section);
    }
  }

  // Features depend on each other, so all are judged again once one has gone.
  bool drop_faulty_feature() {
    Metadata metadata;
    outline_.describe_to(metadata);
    const Dialect own = metadata.dialect;
    const Dialect later =
        outline_.has_wide_records ? metadata.dialect_of(RecordType{simpleperf::kFirstType}) : own;
    for (const auto& [id, section] : metadata.features()) {
      // The writer makes these anew.
      if (id == FeatureId::auxtrace || id == FeatureId::compressed || id == FeatureId::dir_format)
        continue;
      for (const Dialect dialect : std::set{own, later}) {
        metadata.dialect = dialect;
        const std::optional<std::string> fault = fault_in(metadata, id, section);
        if (!fault) continue;
        ledger_.note(Effect::dropped,
                     formatted("feature {}, in which {}", feature_name(id, own), *fault));
        outline_.features.erase(id);
        return true;
      }
    }
    return false;
  }

  // In a damaged file, a value that makes perf give up is taken for more damage.
  [[nodiscard]] std::optional<std::string> fault_in(const Metadata& metadata, FeatureId id,
                                                    Bytes section) const {
    Report report;
    check_feature(metadata, id, section, {}, report);
    if (damaged_ && metadata.dialect == Dialect::perf) hold_to(profiles().back(), report);
    for (const Report::Entry& entry : report.entries) {
      if (entry.severity == Severity::error) return entry.finding.message;
    }
    return std::nullopt;
  }

  Outline& outline_;
  Context context_;
  bool damaged_;
  Ledger& ledger_;
};

}  // namespace

void settle(Outline& outline, bool damaged, Ledger& ledger) {
  Settler(outline, damaged, ledger).run();
}

}  // namespace perfref
