#include "fuzz/mutator/specimen.h"

#include "fuzz/mutator/field_editor.h"
#include "perfref/file/reader.h"

namespace perfref::fuzz {

std::optional<Specimen> Specimen::of(Input input, size_t most) {
  Result<Reader> reader = Reader::open(std::move(input));
  if (!reader) return std::nullopt;
  const Metadata& metadata = reader->metadata();
  Specimen specimen;
  Form& form = specimen.form;
  size_t size = 0;
  while (const RawRecord* record = size > most ? nullptr : reader->next()) {
    size += record->bytes.size();
    if (is_compressed_record(record->type)) {
      form.chunking = generator::Chunking::open;
      form.compressed_type = record->type;
    }
    if (generator::is_from_form(record->type) && record->type != RecordType::header_build_id) {
      continue;
    }
    Item& item = specimen.records.emplace_back();
    append(item.bytes, record->bytes);
    for (Bytes some; !(some = reader->next_payload()).empty(); size += some.size()) {
      append(item.payload, some);
    }
  }
  for (const Event& event : metadata.events) specimen.events.push_back({event.attr, event.ids});
  specimen.features = metadata.features();
  specimen.features.erase(FeatureId::dir_format);
  specimen.order = form.order = metadata.order;
  const FileHeader& header = reader->container().header;
  form.layout = metadata.layout;
  form.attrs_after_data = form.layout == Layout::file && header.attrs.offset > header.data.offset;
  return specimen;
}

void Specimen::describe_to(Metadata& metadata) const {
  metadata.order = order;
  for (const HeaderAttr& event : events) metadata.add_event(event.attr, event.ids);
  for (const auto& [id, section] : features) metadata.set_feature(id, section);
}

void Specimen::reshape(std::vector<HeaderAttr> new_events, ByteOrder new_order) {
  Metadata before;
  describe_to(before);
  events = std::move(new_events);
  Context plain = before.context();
  plain.order = order = new_order;
  for (auto& [id, section] : features) {
    if (new_order != before.order) translate_feature(id, section, before.context(), plain);
    // This feature repeats the attrs.
    EventDesc described;
    if (id != FeatureId::event_desc || !decode(section, described, plain)) continue;
    described.events.resize(events.size());
    for (size_t i = 0; i < events.size(); ++i) {
      EventDesc::Entry& entry = described.events[i];
      if (i == 0) described.attr_size = events[0].attr.wire_size();
      entry = {resized(events[i].attr, described.attr_size), {}, entry.name, events[i].ids};
    }
    section = must(encode_feature({.id = id, .body = described}, plain));
  }
  Metadata after;
  describe_to(after);
  for (Item& item : records) {
    const Context from = before.context(framed(item, before.order));
    const bool keeps_event = from.event != nullptr && from.event->index < after.events.size();
    translate_record(item.bytes, from,
                     after.context(keeps_event ? &after.events[from.event->index] : nullptr));
  }
}

RawRecord framed(const Pieces::Item& item, ByteOrder order) {
  const RecordHeader header = read_header(item.bytes, order);
  return {.type = header.type, .misc = header.misc, .bytes = item.bytes};
}

}  // namespace perfref::fuzz
