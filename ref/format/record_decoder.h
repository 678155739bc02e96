#pragma once

#include "perfref/format/metadata.h"

namespace perfref {

// Decodes one record after another, reusing its memory. What it returns lasts until the next
// call, and borrows from the raw record. Fields that the event does not sample are zero.
class RecordDecoder {
 public:
  explicit RecordDecoder(const Metadata& metadata) : metadata_(&metadata) {}

  // Null if a field runs past the end of the record. Unknown bodies come back as Opaque.
  Record* decode(const RawRecord& raw, const Event* event);
  Record* decode(const RawRecord& raw) { return decode(raw, metadata_->context(raw).event); }

  // Whether every text in the last record had its NUL.
  [[nodiscard]] bool terminated() const { return terminated_; }

 private:
  // The bits of an attr that decide which fields a sample has.
  struct Shape {
    u64 sample_type = 0;
    u64 read_format = 0;
    u64 branch_sample_type = 0;
    bool branch_counters = false;
    bool operator==(const Shape&) const = default;
  };

  Record* decode_sample(const RawRecord& raw, const Event& event);

  const Metadata* metadata_;
  Record sample_{.type = RecordType::sample, .body = Sample()};
  Shape shape_;
  Record other_;
  bool terminated_ = true;
};

}  // namespace perfref
