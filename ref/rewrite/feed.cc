#include "perfref/rewrite/feed.h"

#include "perfref/file/feature_records.h"

namespace perfref {

void Feed::start(const Input& input, const Container& container, OpenRecording open) {
  Origin origin{metadata_.layout};
  if (metadata_.layout == Layout::directory) {
    for (const Input::Part& part : input.parts) origin.part_sizes.push_back(part.size);
  } else if (!input.parts.empty()) {
    ledger_.note(Effect::harmed, "the data.N files, which the header does not ask readers to open");
  }
  stages_.push_back(destination(std::move(open), std::move(origin)));
  for (size_t i = 0; i < stages_.size(); ++i) {
    stages_[i]->connect(i + 1 < stages_.size() ? stages_[i + 1].get() : nullptr, ledger_);
  }
  first_ = stages_.front().get();

  const FileHeader& header = container.header;
  form_ = {
      .order = metadata_.order,
      .dialect = metadata_.dialect,
      .layout = request_.layout.value_or(input.is_directory ? Layout::directory : metadata_.layout),
      .attrs_after_data =
          request_.attrs_after_data.value_or(header.attrs.offset > header.data.offset),
      .first_magic = header.magic != kMagic,
      .event_types = container.event_types};
  if (request_.compress == true) choose_compression(RecordType::compressed);
  first_->set_form(form_);
  add_new_events();
  for (const auto& [id, section] : metadata_.features()) add_feature(id, section);
}

void Feed::choose_compression(RecordType usual_type) {
  const u32 level =
      metadata_.feature<Compression>(FeatureId::compressed).value_or(Compression()).level;
  const bool is_level = level >= 1 && level <= CompressionOptions::kMaxLevel;
  form_.compression = {request_.level.value_or(is_level ? static_cast<int>(level) : 1),
                       request_.compressed_type.value_or(usual_type)};
}

void Feed::add_new_events() {
  for (; events_ < metadata_.events.size(); ++events_) {
    first_->add_event({metadata_.events[events_].attr, metadata_.events[events_].ids});
  }
}

// The writer describes its own form.
void Feed::add_feature(FeatureId id, Buffer section) {
  if (id == FeatureId::compressed || id == FeatureId::dir_format) return;
  first_->add_feature(id, std::move(section));
}

void Feed::add_padded_feature(FeatureId id, Bytes section) {
  add_feature(id, without_padding(id, section, metadata_.context()));
}

void Feed::add_other(const RawRecord& record) {
  const Bytes body = record.body();
  if (is_compressed_record(record.type)) {
    if (request_.compress || form_.compression.level != 0) return;
    choose_compression(record.type);
    form_.dialect = metadata_.dialect;
    return first_->set_form(form_);
  }
  if (record.type == RecordType::header_attr) {
    Record declared;
    if (decode_record(record.bytes, declared, metadata_.context())) return add_new_events();
  } else if (const std::optional<FeatureId> id = carried_feature(record, metadata_.order)) {
    return add_padded_feature(*id, body.subspan(sizeof(FeatureId)));
  } else if (record.type == RecordType::header_feature && body.size() != sizeof(FeatureId)) {
    return ledger_.count(Effect::dropped, 1, "record", "of a feature whose id is impossible");
  } else if (record.type == RecordType::header_tracing_data &&
             metadata_.dialect != Dialect::simpleperf) {
    tracing_data_.emplace();
    return;
  }
  first_->add_record(record);
}

void Feed::add_payload(Bytes piece) {
  if (!tracing_data_) {
    if (!piece.empty()) first_->add_payload(piece);
  } else if (!piece.empty()) {
    append(*tracing_data_, piece);
  } else if (const Buffer whole = *std::exchange(tracing_data_, {}); !whole.empty()) {
    add_padded_feature(FeatureId::tracing_data, whole);
  }
}

void StrayTextListener::on_oddity(const Finding& oddity) {
  ledger_.note(Effect::dropped, "text after the last record", oddity.place);
}

}  // namespace perfref
