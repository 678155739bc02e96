// The JSON lines of events, features and records, as `dump` prints and `diff` compares them.
#pragma once

#include "perfref/format/record_decoder.h"
#include "perfref/text/json_writer.h"

namespace perfref {

inline constexpr u64 kTextFormatVersion = 1;

void write_attr_line(JsonWriter& json, HeaderAttr event, const Context& context);
void write_feature_line(JsonWriter& json, Feature& feature, const Context& context);

// What does not decode comes back opaque, so that nothing is lost.
Feature feature_or_opaque(FeatureId id, Bytes section, const Context& context);

class RecordLines {
 public:
  explicit RecordLines(const Metadata& metadata) : metadata_(&metadata), decoder_(metadata) {}

  // The same for a record. It lasts until the next call.
  Record& record_or_opaque(const RawRecord& raw);

  // Writes the record that was decoded last, and leaves the line open for more keys.
  void begin_line(JsonWriter& json, Record& record);

 private:
  const Metadata* metadata_;
  RecordDecoder decoder_;
  Context context_;
  Record opaque_{.opaque = true};
};

}  // namespace perfref
