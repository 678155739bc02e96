#include "perfref/record/outlet.h"

namespace perfref {

void Outlet::write(const Batch& batch) {
  if (directory_) return must(writer_->write_through(batch.bytes, batch.ring + 1));
  const std::scoped_lock lock(turn_);
  must(writer_->write_through(batch.bytes));
  round_has_records_ |= !batch.bytes.empty();
  if (batch.round == round_) drained_.insert(batch.ring);
  if (drained_.size() == rings_ && round_has_records_) finish_round();
}

void Outlet::finish_round() {
  Buffer marker;
  must(encode_record({RecordType::finished_round}, {}, marker));
  must(writer_->write_through(marker));
  drained_.clear();
  round_has_records_ = false;
  ++round_;
}

}  // namespace perfref
