#pragma once

#include "perfref/check/inspection.h"

namespace perfref {

// Rules on what is sound, and yet too much for some reader. Their findings are withheld from a
// report until it is held to such a reader. They look at no sample.
class ReaderRules {
 public:
  explicit ReaderRules(Inspection& inspection);

  // For each record but a sample, before it is decoded.
  void check(const RawRecord& record) {
    if (record.type >= RecordType::callchain_deferred) check_rare(record);
  }
  void finish();

 private:
  void check_rare(const RawRecord& record);
  void check_features();
  void note_traits();
  void add(Rule rule, u64 kind, const RawRecord& record, const char* field, const char* message);

  Inspection& inspection_;
  const Metadata& metadata_;
  Report& report_;
  bool trace_described_ = false;
};

}  // namespace perfref
