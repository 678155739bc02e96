#include "perfref/file/feature_records.h"

#include "perfref/format/header.h"

namespace perfref {

void append_feature_records(FeatureId id, Bytes section, const Context& context, Buffer& out) {
  if (id == FeatureId::auxtrace) return;  // Its file offsets mean nothing here, and perf fails.
  if (id == FeatureId::tracing_data) {
    const auto size = static_cast<u32>(round_up(section.size(), 8));
    must(
        encode_record({RecordType::header_tracing_data, 0, HeaderTracingData{size}}, context, out));
    append(out, section);
    out.resize(out.size() + size - section.size());
    return;
  }
  if (BuildIds ids; id == FeatureId::build_id && decode(section, ids, context)) {
    for (BuildIds::Entry& entry : ids.entries) {
      entry.id.filename.fill.reset();
      must(encode_record({RecordType::header_build_id, entry.misc, entry.id}, context, out));
    }
    return;
  }
  Record record{RecordType::header_feature, 0,
                Feature{.id = id, .body = Opaque{section}, .opaque = true}};
  // perf would take padding for the start of a later revision of the topology. In a producer's own
  // features, nobody could tell it from content.
  const auto number = static_cast<u64>(id);
  if (id == FeatureId::cpu_topology || hiperf::is_signature(number, section, context.order) ||
      feature_kinds(Dialect::perf).by_id(id) == nullptr) {
    record.extra = Bytes();
  }
  must(encode_record(std::move(record), context, out));
}

std::optional<FeatureId> carried_feature(const RawRecord& record, ByteOrder order) {
  Cursor cursor(record.body(), order);
  const auto id = cursor.read<FeatureId>();
  const bool carries = record.type == RecordType::header_feature && id != FeatureId{} &&
                       id < FeatureId{FeatureSet().size()} &&
                       (cursor.remaining() != 0 || is_flag(id));
  return carries ? std::optional(id) : std::nullopt;
}

Buffer without_padding(FeatureId id, Bytes section, const Context& context) {
  if (Feature feature{.id = id}; decode_feature(section, feature, context)) {
    const Bytes extra = feature.extra.value_or(Bytes());
    if (extra.size() < 8 && all_zero(extra)) section = section.first(section.size() - extra.size());
  }
  return {section.begin(), section.end()};
}

bool fits_in_record(Bytes section) {
  return RecordHeader::kSize + sizeof(FeatureId) + round_up(section.size(), 8) <=
         RecordHeader::kLargestRecord;
}

bool travels_in_any_file(FeatureId id, Bytes section) {
  const bool plain_fact = id >= FeatureId::hostname && id <= FeatureId::event_desc;
  return (plain_fact || id == FeatureId::compressed) && fits_in_record(section);
}

}  // namespace perfref
