#include "perfref/file/block_reader.h"

namespace perfref {

// A block that stays in the cache is best for one thread, and fewer handovers are best for two.
BlockReader::BlockReader(Source& source, u64 start)
    : source_(&source),
      reads_ahead_(source.size().value_or(0) > saturating_add(start, 8 * kMiB)),
      block_size_(reads_ahead_ ? 512 * kKiB
                               : static_cast<size_t>(
                                     std::min<u64>(256 * kKiB, source.size().value_or(64 * kKiB)))),
      buffers_(std::make_unique_for_overwrite<u8[]>(  // NOLINT(*-c-arrays)
          block_size_ * (reads_ahead_ ? kBuffers : 1))),
      read_position_(start),
      position_(start) {
  if (!reads_ahead_) return;
  worker_ = std::jthread([this] {
    for (bool more = true; more;) {
      Result<Bytes> block = attempt([this] { return read_block(); });
      more = block && !block->empty();
      more &= ready_.push(std::move(block));
      // If the reader is waiting, the two threads now work towards each other.
      windows_[(filled_ - 1) % kBuffers].touch();
    }
    ready_.close();
  });
}

Bytes BlockReader::read_block() {
  constexpr size_t kWindow = 4 * kMiB;
  const size_t slot = reads_ahead_ ? filled_++ % kBuffers : 0;
  const auto skipped = static_cast<size_t>(read_position_ % kWindow);
  Mapping& window = windows_[slot] = {};
  if (source_->size() > read_position_ + block_size_) {
    window = source_->map(read_position_ - skipped, kWindow);
  }
  const std::span room(&buffers_[slot * block_size_], block_size_);
  const Bytes block = window ? window.bytes().subspan(skipped)
                             : room.first(source_->read_some(read_position_, room));
  read_position_ += block.size();
  return block;
}

Bytes BlockReader::next(u64 end) {
  if (position_ >= end) return {};
  if (rest_.empty()) rest_ = reads_ahead_ ? must(ready_.pop().value_or(Bytes())) : read_block();
  const Bytes bytes = at_most(rest_, end - position_);
  rest_ = rest_.subspan(bytes.size());
  position_ += bytes.size();
  return bytes;
}

}  // namespace perfref
