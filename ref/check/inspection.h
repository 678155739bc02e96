// What the groups of rules share while they look at one recording.
#pragma once

#include <set>

#include "perfref/check/report.h"
#include "perfref/file/reader.h"

namespace perfref {

// Some bytes that a layout describes, and where they are.
struct Site {
  Place place;
  u64 start = 0;  // Of the bytes, in the file or in its decompressed stream.
};

// Marks a field among the bytes of its site.
Finding about_span(const Site& site, Bytes bytes, const FieldSpan& span, std::string message);

Finding with_values(Finding finding, std::string found, std::string expected);
Finding with_cause(Finding finding, std::string cause);

struct Inspection {
  [[nodiscard]] Site site_of(const RawRecord& record) const;
  [[nodiscard]] Site site_of(FeatureId id) const;

  // A finding about a field of a record, or the whole of it.
  [[nodiscard]] Finding about(const RawRecord& record, const std::string& field,
                              std::string message) const;

  const Reader& reader;
  const Metadata& metadata;
  Report& report;

  SampleTime sampled{.first = UINT64_MAX};  // The earliest and the latest.

  // A pipe's are filled in as its records pass.
  std::vector<Site> attr_sites;
  std::map<FeatureId, Site> feature_sites;
};

// Each of these runs once, after the last record.
void check_container(Inspection& inspection);
void check_events(Inspection& inspection);
void check_features(Inspection& inspection);

inline constexpr u64 kFirstPrivateFeature = 128;

// What a feature is held against, beyond the events and the other features.
struct FeatureSetting {
  Site site;
  bool in_record = false;
  bool others_complete = true;
  Section data;
  SampleTime sampled{.first = UINT64_MAX};
};

void check_feature(const Metadata& metadata, FeatureId id, Bytes section,
                   const FeatureSetting& setting, Report& report);

// Those that the tracing data has a format for.
std::set<u64> tracepoint_ids(const Metadata& metadata);

}  // namespace perfref
