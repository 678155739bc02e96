#include "perfref/text/lines.h"

namespace perfref {

void write_attr_line(JsonWriter& json, HeaderAttr event, const Context& context) {
  json.begin_line("attr", context);
  event.describe(json);
  json.end_line();
}

void write_feature_line(JsonWriter& json, Feature& feature, const Context& context) {
  json.begin_line("feature", context);
  json.field("feature", feature.id);
  feature.describe_section(json);
  json.end_line();
}

Feature feature_or_opaque(FeatureId id, Bytes section, const Context& context) {
  Feature feature{.id = id};
  if (decode_feature(section, feature, context)) return feature;
  return {.id = id, .body = Opaque{section}, .opaque = true};
}

Record& RecordLines::record_or_opaque(const RawRecord& raw) {
  context_ = metadata_->context(raw);
  const bool is_stray = metadata_->is_stray(raw, context_.event);
  if (Record* record = is_stray ? nullptr : decoder_.decode(raw, context_.event)) return *record;
  decode_record(raw.bytes, opaque_, context_);
  return opaque_;
}

void RecordLines::begin_line(JsonWriter& json, Record& record) {
  json.begin_line(record_name(record.type, context_.dialect), context_);
  json.field("misc", record.misc);
  if (context_.event != nullptr) json.number("event", context_.event->index);
  record.describe(json);
}

}  // namespace perfref
