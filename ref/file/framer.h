#pragma once

#include "perfref/format/metadata.h"

namespace perfref {

// Finds the records in bytes that arrive in blocks, which may be cut anywhere. A record that lies
// within one block stays there. One that does not is put together in a buffer that grows to fit.
class Framer {
 public:
  enum class Step : u8 { record, needs_more, broken };

  Framer(const Metadata& metadata, u64 position) : metadata_(&metadata), end_position_(position) {}

  // The last block must have been used up.
  void feed(Bytes block) {
    next_ = block.data();
    end_ = next_ + block.size();
    end_position_ += block.size();
  }

  // Sets the type, misc and bytes. When broken, `carried` is the header that has no valid size.
  Step next(RawRecord& record);

  // The usual case of `next`, which is worth having inline: a kernel record within the block.
  bool next_is_usual(RawRecord& record) {
    if (!carry_.empty() || rest().size() < RecordHeader::kSize) return false;
    const RecordHeader header = read_header(rest(), metadata_->order);
    return is_kernel_record(header.type) && take_in_place(header, header.size, record);
  }

  // Takes up to `count` bytes that are not records.
  Bytes take(u64 count) {
    const Bytes taken = at_most(rest(), count);
    next_ += taken.size();
    return taken;
  }

  // Forgets what it holds, and goes on counting after it.
  void discard() {
    next_ = end_;
    carry_.clear();
  }

  // Of the next record.
  [[nodiscard]] u64 position() const { return end_position_ - rest().size() - carry_.size(); }
  [[nodiscard]] Bytes carried() const { return carry_; }
  [[nodiscard]] Bytes rest() const { return {next_, end_}; }

 private:
  bool take_in_place(RecordHeader header, size_t size, RawRecord& record) {
    const u8* start = next_;
    if (size < RecordHeader::kSize || size > rest().size()) return false;
    next_ += size;
    fetch_ahead(start, size);
    record.type = header.type;
    record.misc = header.misc;
    record.bytes = {start, size};
    return true;
  }

  // Each header is found from the last, so the CPU cannot look ahead by itself. Where sizes repeat,
  // only the headers need fetching.
  void fetch_ahead(const u8* start, size_t size) {
    constexpr size_t kLine = 64;
    constexpr size_t kPage = 4096;
    const auto fetch = [at = reinterpret_cast<std::uintptr_t>(start)](size_t distance) {
      __builtin_prefetch(reinterpret_cast<const void*>(at + distance));  // NOLINT(*-int-to-ptr)
    };
    if (size <= 4 * kLine) return fetch(kPage / 2);
    if (std::exchange(last_large_size_, size) == size) {
      fetch(16 * size - kLine);
      for (size_t line = 0; line < 4; ++line) fetch(16 * size + line * kLine);
    } else if (size < kPage) {
      for (size_t distance = 0; distance < size; distance += kLine) fetch(kPage + distance);
    }
  }

  bool carry_up_to(size_t size);

  const Metadata* metadata_;
  const u8* next_ = nullptr;
  const u8* end_ = nullptr;
  u64 end_position_;
  size_t last_large_size_ = 0;
  Buffer carry_;
  Buffer joined_;
};

}  // namespace perfref
