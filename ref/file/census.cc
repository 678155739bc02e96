#include "perfref/file/census.h"

namespace perfref {

void Census::count_other(const RawRecord& record) {
  ++others_[record.type];
  const Context context = metadata_->context();
  if (Lost ring; record.type == RecordType::lost && decode(record.body(), ring, context)) {
    lost_records_ = saturating_add(lost_records_, ring.lost);
  }
  if (LostSamples event;
      record.type == RecordType::lost_samples && decode(record.body(), event, context)) {
    lost_samples_ = saturating_add(lost_samples_, event.lost);
  }
}

u64 Census::samples_of(const Event& event) const {
  return event.index < by_event_.size() ? by_event_[event.index] : 0;
}

std::map<RecordType, u64> Census::records() const {
  std::map<RecordType, u64> counts = others_;
  if (samples_ != 0) counts[RecordType::sample] = samples_;
  return counts;
}

}  // namespace perfref
