#include "perfref/rewrite/stage.h"

namespace perfref {

void Stage::connect(Stage* next, Ledger& ledger) {
  next_ = next;
  ledger_ = &ledger;
}

void Stage::set_form(Form form) {
  metadata_.layout = form.layout;
  metadata_.order = form.order;
  metadata_.dialect = form.dialect;
  on_form(std::move(form));
}

void Stage::add_event(HeaderAttr event) {
  metadata_.add_event(event.attr, event.ids);
  on_event(std::move(event));
}

void Stage::add_feature(FeatureId id, Buffer section) {
  metadata_.set_feature(id, section);
  on_feature(id, std::move(section));
}

void Stage::on_feature(FeatureId id, Buffer section) { next_->add_feature(id, std::move(section)); }

void Stage::add_payload(Bytes piece) {
  if (awaits_payload_) on_payload(piece);
}

void Stage::start() {
  if (!std::exchange(started_, true)) on_start();
}

void Stage::prepare_for(const RawRecord& record) {
  start();
  metadata_.learn(record);
  awaits_payload_ = record.type == RecordType::auxtrace;
  if (next_ != nullptr) next_->awaits_payload_ = false;
}

void Stage::finish() {
  start();
  on_finish();
  if (next_ != nullptr) next_->finish();
}

void Stage::pass(Record record, const Context& context, RawRecord original) {
  original.type = record.type;
  encoded_.clear();
  must(encode_record(std::move(record), context, encoded_));
  original.misc = read_header(encoded_, context.order).misc;
  original.bytes = encoded_;
  next_->add_record(original);
}

void Stage::pass(Feature feature, const Context& context) {
  const FeatureId id = feature.id;
  next_->add_feature(id, must(encode_feature(std::move(feature), context)));
}

// What is dropped may be all that tells a reader to take the rest for simpleperf's.
void Stage::show_dialect() {
  if (metadata_.dialect != Dialect::simpleperf || next_ == nullptr) return;
  if (!std::exchange(must_show_dialect_, false)) return;
  for (const auto& [id, section] : next_->metadata_.features()) {
    if (simpleperf::is_signature(static_cast<u64>(id), section, next_->metadata_.order)) return;
  }
  pass({FeatureId{simpleperf::kMetaInfoFeature},
        simpleperf::MetaInfo{{{"simpleperf_version", "unknown"}}}},
       metadata_.context());
}

void Stage::drop(const RawRecord& record, const std::string& why) {
  if (record.type == RecordType::sample) return ledger_->count(Effect::harmed, 1, "sample", why);
  show_dialect();
  ledger_->count(Effect::dropped, 1, "record",
                 formatted("of type {} {}", record_name(record.type, metadata_.dialect), why));
}

void Stage::drop(FeatureId id, const std::string& why) {
  show_dialect();
  ledger_->note(Effect::dropped,
                formatted("feature {} {}", feature_name(id, metadata_.dialect), why));
}

}  // namespace perfref
