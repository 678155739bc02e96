#include "perfref/file/framer.h"

namespace perfref {

bool Framer::carry_up_to(size_t size) {
  const Bytes more = at_most(rest_, size - std::min(size, carry_.size()));
  append(carry_, more);
  rest_ = rest_.subspan(more.size());
  return carry_.size() >= size;
}

Framer::Step Framer::next_across_blocks(RawRecord& record) {
  if (!carry_up_to(RecordHeader::kSize)) return Step::needs_more;
  const size_t size = size_of(carry_, record);
  if (size < RecordHeader::kSize || size > limits::kWideRecordBytes) return Step::broken;
  if (!carry_up_to(size)) return Step::needs_more;
  joined_.swap(carry_);
  carry_.clear();
  position_ += size;
  record.bytes = joined_;
  return Step::record;
}

}  // namespace perfref
