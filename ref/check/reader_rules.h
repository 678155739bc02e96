#pragma once

#include "perfref/check/inspection.h"

namespace perfref {

// The kind of reader.trace finding that this description calls for, if any.
std::optional<u64> trace_obstacle(const AuxtraceInfo& info);

// The kind of dialect.private finding for records that perf cannot skip without harm.
inline constexpr u64 kDerailsPerf = 2;

// Whether the type calls for a reader.newer-record finding.
constexpr bool is_newer_record(RecordType type) {
  return type == RecordType::callchain_deferred ||
         (type >= RecordType::bpf_metadata && type <= RecordType::schedstat_domain);
}

// Rules on records that are sound, and yet too much for some reader. Such findings are withheld
// from a report until it is held to that reader. None looks at a sample or a task's record.
class ReaderRules {
 public:
  explicit ReaderRules(Inspection& inspection);

  // For each other record, before it is decoded.
  void check(const RawRecord& record) {
    if (record.type >= RecordType::ksymbol || record.type == RecordType::read) check_rare(record);
  }
  void finish();

 private:
  void check_rare(const RawRecord& record);
  void check_byte_order();
  void check_added_ids();
  void note_traits();
  void add(Rule rule, u64 kind, const RawRecord& record, const char* field, const char* message);

  Inspection& inspection_;
  const Metadata& metadata_;
  Report& report_;
  std::optional<Place> added_ids_;  // The first record that adds some.
  bool trace_described_ = false;
};

}  // namespace perfref
