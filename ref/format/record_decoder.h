#pragma once

#include "perfref/format/metadata.h"

namespace perfref {

// Decodes one record after another, reusing its memory. What it returns lasts until the next
// call, and borrows from the raw record. Fields that the event does not sample are zero.
class RecordDecoder {
 public:
  explicit RecordDecoder(const Metadata& metadata) : metadata_(&metadata) {}

  // Null if a field runs past the end of the record. Unknown bodies come back as Opaque.
  Record* decode(const RawRecord& raw, const Event* event) {
    if (raw.type != RecordType::sample || event == nullptr) return decode_other(raw, event);
    if (event != sample_event_) prepare_for(*event);
    sample_.misc = raw.misc;
    terminated_ = true;
    return fill_sample_(raw.body(), *event, sample_) ? &sample_ : nullptr;
  }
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

  void prepare_for(const Event& event);
  Record* decode_other(const RawRecord& raw, const Event* event);

  const Metadata* metadata_;
  Record sample_{.type = RecordType::sample, .body = Sample()};
  const Event* sample_event_ = nullptr;
  Shape shape_;
  bool (*fill_sample_)(Bytes body, const Event& event, Record& record) = nullptr;
  Record other_;
  bool terminated_ = true;
};

}  // namespace perfref
