#include "perfref/rewrite/swap.h"

#include "perfref/format/record_decoder.h"

namespace perfref {
namespace {

constexpr const char* kUnknownLayout =
    "whose layout is unknown, so that its byte order cannot change";

class Swap final : public Stage {
 public:
  explicit Swap(ByteOrder order) : order_(order) {}

 private:
  [[nodiscard]] Context swapped(Context context) const {
    context.order = order_;
    return context;
  }

  void on_form(Form form) override {
    Buffer& types = form.event_types;
    for (size_t at = 0; at + FileHeader::kEventTypeSize <= types.size();
         at += FileHeader::kEventTypeSize) {
      store(&types[at], load<u64>(&types[at], form.order), order_);
    }
    form.order = order_;
    next().set_form(std::move(form));
  }

  void on_event(HeaderAttr event) override {
    const Attr& attr = event.attr;
    if (attr.samples(sample_bit("RAW") | sample_bit("STACK_USER") | sample_bit("AUX"))) {
      note_unswapped("raw data, stack dumps and AUX data");
    }
    if (!all_zero(attr.tail)) note_unswapped("attr fields that are newer than perfref");
    next().add_event(std::move(event));
  }

  void on_feature(FeatureId id, Buffer section) override {
    Feature feature{.id = id};
    const bool known = decode_feature(section, feature, metadata().context()) &&
                       !std::holds_alternative<Opaque>(feature.body) &&
                       !std::holds_alternative<simpleperf::Files>(feature.body);
    if (!known) return drop(id, kUnknownLayout);
    if (!all_zero(feature.extra.value_or(Bytes())))
      note_unswapped("bytes after a feature's fields");
    const auto* programs = std::get_if<ListFeature<BpfProgram>>(&feature.body);
    if (programs != nullptr && !programs->entries.empty()) note_unswapped("BPF programs");
    pass(std::move(feature), swapped(metadata().context()));
  }

  void on_record(const RawRecord& raw) override {
    const Context context = metadata().context(raw);
    const Record* record = decoder_.decode(raw, context.event);
    if (record == nullptr || metadata().is_stray(raw, context.event) ||
        std::holds_alternative<Opaque>(record->body) ||
        std::holds_alternative<simpleperf::Timed>(record->body) ||
        raw.type == RecordType{simpleperf::kSplitEndType}) {
      return drop_unknown(raw);
    }
    if (record->extra && !all_zero(*record->extra)) {
      if (raw.type == RecordType::sample) {
        ++longer_samples_;
      } else {
        note_unswapped("bytes after a record's fields");
      }
    }
    if (raw.type == RecordType::auxtrace) note_unswapped("hardware traces");
    pass(*record, swapped(context), raw);
  }

  // Nobody can say that a record of an unknown type holds no samples.
  void drop_unknown(const RawRecord& raw) {
    if (record_kinds(metadata().dialect).by_id(raw.type) != nullptr)
      return drop(raw, kUnknownLayout);
    ledger().count(Effect::harmed, 1, "record",
                   "of type " + record_name(raw.type, metadata().dialect) + " " + kUnknownLayout);
  }

  void on_finish() override {
    ledger().count(Effect::harmed, longer_samples_, "sample",
                   "with bytes after the known fields, whose byte order cannot change");
  }

  void note_unswapped(const std::string& what) {
    ledger().note(Effect::remains, what + ", in the byte order of the recorded machine");
  }

  ByteOrder order_;
  RecordDecoder decoder_{metadata()};
  u64 longer_samples_ = 0;
};

}  // namespace

std::unique_ptr<Stage> swap_stage(ByteOrder order) { return std::make_unique<Swap>(order); }

}  // namespace perfref
