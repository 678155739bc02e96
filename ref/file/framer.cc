#include "perfref/file/framer.h"

namespace perfref {

bool Framer::carry_up_to(size_t size) {
  append(carry_, take(size - std::min(size, carry_.size())));
  return carry_.size() >= size;
}

Framer::Step Framer::next(RawRecord& record) {
  const bool in_place = carry_.empty() && rest().size() >= RecordHeader::kSize;
  if (!in_place && !carry_up_to(RecordHeader::kSize)) return Step::needs_more;
  const RecordHeader header = read_header(in_place ? rest() : carry_, metadata_->order);
  const size_t size = header.full_size(metadata_->dialect_of(header.type));
  if (in_place && take_in_place(header, size, record)) return Step::record;

  carry_up_to(RecordHeader::kSize);
  if (size < RecordHeader::kSize || size > limits::kWideRecordBytes) return Step::broken;
  if (!carry_up_to(size)) return Step::needs_more;
  joined_.swap(carry_);
  carry_.clear();
  record.type = header.type;
  record.misc = header.misc;
  record.bytes = joined_;
  return Step::record;
}

}  // namespace perfref
