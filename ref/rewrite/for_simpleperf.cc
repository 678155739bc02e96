// Moves what simpleperf keeps in its own records and features to where perf looks for it.
#include <sstream>
#include <unordered_set>

#include "perfref/check/causes.h"
#include "perfref/format/record_decoder.h"
#include "perfref/rewrite/for_stages.h"

namespace perfref {
namespace {

constexpr FeatureId kMetaInfo{simpleperf::kMetaInfoFeature};
constexpr FeatureId kInitMap{134};
constexpr const char* kItsOwn = "that only simpleperf reads";

// `types` has a line such as "sched:sched_switch,2,47" for each kind of event.
std::string name_in(const std::string& types, const Event& event) {
  const std::string end = formatted(",{},{}", static_cast<u32>(event.attr.type), event.attr.config);
  std::istringstream lines(types);
  for (std::string line; std::getline(lines, line);) {
    if (line.ends_with(end)) return line.substr(0, line.size() - end.size());
  }
  return display_name(event);
}

class Simpleperf final : public Stage {
 private:
  [[nodiscard]] bool applies() const { return metadata().dialect == Dialect::simpleperf; }

  void on_form(Form form) override {
    leave_dialect();
    if (applies()) form.dialect = Dialect::perf;
    next().set_form(std::move(form));
  }

  void on_event(HeaderAttr event) override {
    constexpr u64 kMadeUpIds = u64{1} << 62;
    // Its ids may all come in mid-stream, and only the first event can do without one.
    if (applies() && event.ids.empty() && !declared_.empty()) {
      event.ids = {kMadeUpIds + declared_.size()};
    }
    known_ids_.insert(event.ids.begin(), event.ids.end());
    declared_.push_back(event);
    next().add_event(std::move(event));
  }

  void on_feature(FeatureId id, Buffer section) override {
    if (!applies()) return next().add_feature(id, std::move(section));
    // With a VERSION, which simpleperf never writes, the command line does not give it away.
    if (id == FeatureId::cmdline || id == kMetaInfo) {
      pass({FeatureId::version, StringFeature{metadata().producer()}}, plain());
    }
    if (id == kInitMap && are_whole_records(section, plain())) {
      first_records_ = std::move(section);
    } else if (static_cast<u64>(id) >= kFirstPrivateFeature) {
      drop(id, kItsOwn);
    } else {
      next().add_feature(id, std::move(section));
    }
  }

  void on_start() override {
    if (!metadata().has(FeatureId::event_desc)) name_events();
    for (Bytes rest = first_records_; !rest.empty();) {
      const size_t size = read_header(rest, metadata().order).size;
      const RawRecord record = framed(rest.first(size), metadata().order);
      rest = rest.subspan(size);
      if (!is_kernel_record(record.type) || record.type == RecordType::sample) continue;
      on_record(record);
      ledger().count(Effect::changed, 1, "record", "moved from SIMPLEPERF_INIT_MAP into the data");
    }
  }

  void name_events() {
    const auto info = metadata().feature<simpleperf::MetaInfo>(kMetaInfo);
    for (const auto& [key, types] : info.value_or(simpleperf::MetaInfo()).entries) {
      if (key.value != "event_type_info" || declared_.empty()) continue;
      EventDesc described{.attr_size = 0};
      for (const Event& event : metadata().events) {
        described.attr_size = std::max(described.attr_size, event.attr.wire_size());
        described.events.push_back(
            {event.attr, {}, name_in(types.value, event), declared_[event.index].ids});
      }
      pass({FeatureId::event_desc, std::move(described)}, plain());
      ledger().note(Effect::rebuilt, "feature EVENT_DESC, from simpleperf's names of the events");
    }
  }

  void on_record(const RawRecord& record) override {
    if (!applies()) return next().add_record(record);
    if (is_kernel_record(record.type)) return pass_with_known_id(record);
    const auto type = static_cast<u32>(record.type);
    if (type == simpleperf::kSplitType) {
      append(pieces_, at_most(record.body(), limits::kWideRecordBytes - pieces_.size()));
    } else if (type == simpleperf::kSplitEndType && pieces_.size() >= RecordHeader::kSize) {
      const Buffer whole = std::exchange(pieces_, {});
      take_private(framed(whole, metadata().order));
    } else if (simpleperf::is_wide(type) || record.type == RecordType::header_tracing_data) {
      take_private(record);
    } else {
      next().add_record(record);
    }
  }

  void take_private(const RawRecord& raw) {
    const Record* record = decoder_.decode(raw);
    const auto* tracing =
        record != nullptr ? std::get_if<simpleperf::InlineTracingData>(&record->body) : nullptr;
    if (tracing == nullptr) return drop(raw, kItsOwn);
    next().add_feature(FeatureId::tracing_data, Buffer(tracing->data.begin(), tracing->data.end()));
    ledger().note(Effect::changed, "the tracing data, from a record to a feature");
  }

  // perf stops at an id that no attr lists, and the attrs have been passed on.
  void pass_with_known_id(const RawRecord& raw) {
    const bool is_known =
        !metadata().events.several() || known_ids_.contains(metadata().id_of(raw).value_or(0));
    Record* record = is_known ? nullptr : decoder_.decode(raw);
    if (record == nullptr) return next().add_record(raw);
    const Event* event = metadata().event_of(raw);
    const std::vector<u64>& ids = declared_[event->index].ids;
    const u64 id = ids.empty() ? 0 : ids.front();
    record->sample_id.id = record->sample_id.identifier = id;
    if (auto* sample = std::get_if<Sample>(&record->body)) sample->id = sample->identifier = id;
    pass(*record, metadata().context(event), raw);
    ++renamed_;
  }

  void on_finish() override {
    ledger().count(Effect::changed, renamed_, "record",
                   "with an id that no attr lists, to the first id of its event");
    if (!pieces_.empty()) ledger().note(Effect::dropped, "a split record that has no end");
  }

  [[nodiscard]] Context plain() const { return {.order = metadata().order}; }

  RecordDecoder decoder_{metadata()};
  std::vector<HeaderAttr> declared_;
  std::unordered_set<u64> known_ids_{0};
  Buffer first_records_;
  Buffer pieces_;
  u64 renamed_ = 0;
};

}  // namespace

std::unique_ptr<Stage> simpleperf_stage() { return std::make_unique<Simpleperf>(); }

}  // namespace perfref
