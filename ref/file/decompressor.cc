#include "perfref/file/decompressor.h"

#include "perfref/format/feature_bodies.h"

namespace perfref {

Decompressor::Decompressor()
    : buffers_(std::make_unique_for_overwrite<u8[]>(kBuffers * kBufferSize)) {}  // NOLINT(*-arrays)

Inflater& Decompressor::inflater() {
  worker_ = {};
  return inflater_;
}

void Decompressor::submit(std::vector<Bytes> chunks) {
  constexpr size_t kWorthAThread = 128 * kKiB;
  size_t total = 0;
  for (const Bytes chunk : chunks) total += chunk.size();
  chunks_left_ = chunks.size();
  inflater().start(std::move(chunks));
  if (total < kWorthAThread) return;
  worker_ = std::jthread([this] {
    while (inflater_.busy() && batches_.push(fill_batch())) {
    }
  });
}

// A chunk starts only where there is room for all that it usually yields, so that its checksum is
// verified before any of it is handed on.
Decompressor::Batch Decompressor::fill_batch() {
  constexpr size_t kMostPieces = 1024;
  std::span<u8> room(&buffers_[filled_++ % kBuffers * kBufferSize], kBufferSize);
  Batch batch;
  do {
    room = room.subspan(batch.emplace_back(inflater_.inflate(room)).bytes.size());
  } while (inflater_.busy() && room.size() > Compression::kUsualMmapLen &&
           batch.size() < kMostPieces);
  return batch;
}

Piece& Decompressor::next_piece() {
  if (taken_ == batch_.size()) {
    batch_ = worker_.joinable() ? batches_.pop().value_or(Batch()) : fill_batch();
    taken_ = 0;
  }
  Piece& piece = batch_.at(taken_++);
  if (piece.last) --chunks_left_;
  return piece;
}

}  // namespace perfref
