#include "perfref/record/outlet.h"

namespace perfref {
namespace {

// Whole records from the front, until they come to `size` bytes.
Bytes first_records(Bytes records, u64 size) {
  if (records.size() <= size) return records;
  size_t end = 0;
  while (end < size) end += read_header(records.subspan(end), ByteOrder::native).size;
  return records.first(end);
}

}  // namespace

void Outlet::write(const Batch& batch) {
  if (directory_) return write_in_pieces(batch.bytes, batch.ring + 1);
  const std::scoped_lock lock(turn_);
  write_in_pieces(batch.bytes, 0);
  round_has_records_ |= !batch.bytes.empty();
  if (batch.round == round_) drained_.insert(batch.ring);
  if (drained_.size() == rings_ && round_has_records_) finish_round();
}

// A write that fails is lost whole, so each is kept small beside what has been written before it.
void Outlet::write_in_pieces(Bytes records, size_t part) {
  while (!records.empty()) {
    const Bytes piece = first_records(records, 4 * kKiB + written_ / 8);
    must(writer_->write_through(piece, part));
    written_ += piece.size();
    records = records.subspan(piece.size());
  }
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
