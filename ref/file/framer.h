#pragma once

#include "perfref/format/metadata.h"

namespace perfref {

// Finds the records in bytes that arrive in blocks, which may be cut anywhere. A record that lies
// within one block stays there. One that does not is put together in a buffer that grows to fit.
class Framer {
 public:
  enum class Step : u8 { record, needs_more, broken };

  Framer(const Metadata& metadata, u64 position) : metadata_(&metadata), position_(position) {}

  // The last block must have been used up.
  void feed(Bytes block) { rest_ = block; }

  // Sets the type, misc and bytes. When broken, `carried` is the header that has no valid size.
  Step next(RawRecord& record) {
    if (carry_.empty() && rest_.size() >= RecordHeader::kSize) [[likely]] {
      const size_t size = size_of(rest_, record);
      if (size >= RecordHeader::kSize && size <= rest_.size()) [[likely]] {
        record.bytes = take(size);
        return Step::record;
      }
    }
    return next_across_blocks(record);
  }

  // Takes up to `count` bytes that are not records.
  Bytes take(u64 count) {
    const Bytes taken = at_most(rest_, count);
    rest_ = rest_.subspan(taken.size());
    position_ += taken.size();
    return taken;
  }

  // Forgets what it holds, and goes on counting after it.
  void discard() {
    position_ += carry_.size() + std::exchange(rest_, {}).size();
    carry_.clear();
  }

  [[nodiscard]] u64 position() const { return position_; }  // Of the next record.
  [[nodiscard]] Bytes carried() const { return carry_; }
  [[nodiscard]] Bytes rest() const { return rest_; }

 private:
  size_t size_of(Bytes bytes, RawRecord& record) const {
    const RecordHeader header = read_header(bytes, metadata_->order);
    record.type = header.type;
    record.misc = header.misc;
    return header.full_size(metadata_->dialect_of(header.type));
  }

  Step next_across_blocks(RawRecord& record);
  bool carry_up_to(size_t size);

  const Metadata* metadata_;
  Bytes rest_;
  u64 position_;
  Buffer carry_;
  Buffer joined_;
};

}  // namespace perfref
