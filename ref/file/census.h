#pragma once

#include "perfref/format/metadata.h"

namespace perfref {

// Counts records by type, samples by event, and declared losses.
class Census {
 public:
  explicit Census(const Metadata& metadata) : metadata_(&metadata) {}

  void count(const RawRecord& record) {
    if (record.type != RecordType::sample) return count_other(record);
    ++samples_;
    if (const Event* event = metadata_->event_of(record)) {
      if (event->index >= by_event_.size()) by_event_.resize(event->index + 1);
      ++by_event_[event->index];
    }
  }

  [[nodiscard]] u64 samples() const { return samples_; }
  [[nodiscard]] u64 samples_of(const Event& event) const;
  [[nodiscard]] std::map<RecordType, u64> records() const;

  // LOST and LOST_SAMPLES usually count the same losses twice, so this is the larger.
  [[nodiscard]] u64 lost() const { return std::max(lost_records_, lost_samples_); }
  [[nodiscard]] u64 lost_samples() const { return lost_samples_; }

 private:
  void count_other(const RawRecord& record);

  const Metadata* metadata_;
  u64 samples_ = 0;
  std::vector<u64> by_event_;
  std::map<RecordType, u64> others_;
  u64 lost_records_ = 0;
  u64 lost_samples_ = 0;
};

}  // namespace perfref
