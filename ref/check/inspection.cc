#include "perfref/check/inspection.h"

namespace perfref {

Finding about_span(const Site& site, Bytes bytes, const FieldSpan& span, std::string message) {
  return {.message = std::move(message),
          .place = site.place,
          .field = span.path,
          .excerpt = Excerpt(bytes, site.start, span.position, span.size)};
}

Finding with_values(Finding finding, std::string found, std::string expected) {
  finding.found = std::move(found);
  finding.expected = std::move(expected);
  return finding;
}

Finding with_cause(Finding finding, std::string cause) {
  finding.cause = std::move(cause);
  return finding;
}

Site Inspection::site_of(const RawRecord& record) const {
  return {reader.place_of(record), record.compressed ? record.inner_offset : record.offset};
}

Site Inspection::site_of(FeatureId id) const {
  Site site{{.offset = 0}};
  for (const Container::FeatureEntry& entry : reader.container().features) {
    if (entry.id == id) site = {{.offset = entry.section.offset}, entry.section.offset};
  }
  if (feature_sites.contains(id)) site = feature_sites.at(id);
  site.place.subject = "feature " + feature_name(id, metadata.dialect);
  return site;
}

Finding Inspection::about(const RawRecord& record, const std::string& field,
                          std::string message) const {
  Context context = metadata.context(record);
  if (context.event == nullptr) context.event = metadata.events.first();
  Trace trace(field);
  Record scratch;
  decode_record(record.bytes, scratch, context, &trace);
  const FieldSpan whole{field, 0, RecordHeader::kSize};
  return about_span(site_of(record), record.bytes, trace.found.value_or(whole), std::move(message));
}

}  // namespace perfref
