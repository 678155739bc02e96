#include "perfref/text/chunk_plan.h"

namespace perfref {

void ChunkPlan::open_chunk(ChunkShape shape) {
  last_shape_ = shape;
  waiting_.push_back({shape});
}

void ChunkPlan::add_compressed(Bytes bytes, std::span<const u64> pieces) {
  if (pieces.empty() && waiting_.size() == 1) {
    return append(waiting_.front().bytes, bytes);
  }
  std::vector<size_t> open;
  for (size_t i = 0; i < waiting_.size(); ++i) {
    if (waiting_[i].chunk) open.push_back(i);
  }
  while (open.size() <= pieces.size()) {
    open.push_back(waiting_.size());
    open_chunk(last_shape_);
  }
  for (size_t i = 0; i < pieces.size(); ++i) {
    if (pieces[i] >= bytes.size())
      fail(kBadInput, "key \"split\": it leaves nothing of the record");
    const Bytes piece = at_most(bytes, pieces[i]);
    append(waiting_[open[open.size() - 1 - pieces.size() + i]].bytes, piece);
    bytes = bytes.subspan(piece.size());
  }
  // A record takes its place when its last byte arrives, so it cannot end before a plain one.
  if (open.back() + 1 != waiting_.size()) open_chunk(last_shape_);
  append(waiting_.back().bytes, bytes);
  write_first(waiting_.size() - 1);
}

void ChunkPlan::add_plain(Bytes bytes, Content content) {
  constexpr size_t kMostWaiting = 16 * kMiB;
  if (waiting_size_ > kMostWaiting) flush();
  if (waiting_.empty()) return write_plain(bytes, content);
  waiting_.push_back({.content = content, .bytes = Buffer(bytes.begin(), bytes.end())});
  waiting_size_ += sizeof(Item) + bytes.size();
}

void ChunkPlan::write_first(size_t count) {
  for (; count > 0; --count, waiting_.pop_front()) {
    const Item& item = waiting_.front();
    if (item.chunk) {
      write_plain(compress(*item.chunk, item.bytes), Content::bytes);
    } else {
      write_plain(item.bytes, item.content);
    }
  }
  waiting_size_ = 0;
}

void ChunkPlan::write_plain(Bytes bytes, Content content) {
  must(content == Content::record ? writer_->write(bytes, part_)
                                  : writer_->write_through(bytes, part_));
}

Buffer ChunkPlan::compress(const ChunkShape& shape, Bytes bytes) {
  const CompressionOptions options{shape.level, shape.type};
  if (!compressor_ || (!frame_open_ && shape.level != level_)) compressor_.emplace(options, order_);
  level_ = shape.level;
  const bool stands_alone =
      !frame_open_ && held_.empty() && shape.hold == 0 && shape.frame == Compressor::Frame::ended;
  frame_open_ = shape.frame == Compressor::Frame::left_open;
  append(held_, compressor_->compress(bytes, shape.frame, shape.checksum));
  const Bytes chunk = Bytes(held_).first(held_.size() - std::min(shape.hold, held_.size()));
  const size_t room = Compressor::room_in(shape.type);

  Buffer records;
  if (stands_alone && chunk.size() > room) {
    // Cutting the frame could leave a record that yields nothing, which perf cannot read.
    Compressor(options, order_).pack(bytes, records);
  } else {
    Bytes rest = chunk;
    do {
      compressor_->wrap(at_most(rest, room), shape.type, records);
      rest = rest.subspan(at_most(rest, room).size());
    } while (!rest.empty());
  }
  held_.erase(held_.begin(), held_.begin() + std::ssize(chunk));
  return records;
}

}  // namespace perfref
