#pragma once

#include "perfref/format/metadata.h"

namespace perfref {

// Decodes one record after another, reusing its memory. What it returns lasts until the next
// call, and borrows from the raw record. Fields that the event does not sample are zero.
class RecordDecoder {
 public:
  // Branch stacks, and the names in MMAP2 and COMM. If skipped, they are only measured.
  enum class Bulk : u8 { decoded, skipped };

  explicit RecordDecoder(const Metadata& metadata, Bulk bulk = Bulk::decoded)
      : metadata_(&metadata), skims_(bulk == Bulk::skipped) {}
  RecordDecoder(const RecordDecoder&) = delete;
  RecordDecoder& operator=(const RecordDecoder&) = delete;
  ~RecordDecoder() = default;

  // Null if a field runs past the end of the record. Unknown bodies come back as Opaque.
  Record* decode(const RawRecord& raw, const Event* event) {
    if (raw.type != RecordType::sample || event == nullptr) return decode_other(raw, event);
    if (event != sample_event_) prepare_for(*event);
    sample_->misc = raw.misc;
    terminated_ = true;
    return fill_sample_(raw.body(), *event, skims_, *sample_) ? sample_ : nullptr;
  }
  Record* decode(const RawRecord& raw) { return decode(raw, metadata_->context(raw).event); }

  // Whether every text in the last record had its NUL.
  [[nodiscard]] bool terminated() const { return terminated_; }

 private:
  // All that decides which fields a kernel record has. One of the same shape overwrites them all.
  struct Shape {
    RecordType type{};
    u16 misc = 0;
    bool branch_counters = false;
    bool has_trailer = false;
    u64 sample_type = 0;
    u64 read_format = 0;
    u64 branch_sample_type = 0;
    bool operator==(const Shape&) const = default;
  };

  struct Slot {
    Shape shape;
    Record record;
  };

  Record& blank_or_alike(RecordType type, u16 misc, const Event& event);
  void prepare_for(const Event& event);
  Record* decode_other(const RawRecord& raw, const Event* event);

  const Metadata* metadata_;
  bool skims_;
  static constexpr size_t kSlots = 13;
  std::array<Slot, kSlots> samples_;
  std::array<Slot, kSlots> others_;
  Record without_event_;
  const Event* sample_event_ = nullptr;
  Record* sample_ = nullptr;
  bool (*fill_sample_)(Bytes body, const Event& event, bool skims, Record& record) = nullptr;
  bool terminated_ = true;
};

}  // namespace perfref
