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
  if (total >= kWorthAThread && inflater().between_frames() && share_out(chunks)) {
    return start_jobs();
  }
  inflater().start(std::move(chunks));
  if (total < kWorthAThread) return;
  worker_ = std::jthread([this] {
    while (inflater_.busy() && batches_.push(fill_batch(inflater_, next_room()))) continue;
  });
}

std::span<u8> Decompressor::next_room() {
  return {&buffers_[filled_++ % kBuffers * kBufferSize], kBufferSize};
}

// A chunk starts only where there is room for all that it usually yields, so that its checksum is
// verified before any of it is handed on.
Decompressor::Batch Decompressor::fill_batch(Inflater& inflater, std::span<u8> room) {
  Batch batch;
  do {
    room = room.subspan(batch.emplace_back(inflater.inflate(room)).bytes.size());
  } while (inflater.busy() && room.size() > Compression::kUsualMmapLen &&
           batch.size() < kMostPieces);
  return batch;
}

// Gives each share as many chunks as make one batch. False unless they are all whole frames.
bool Decompressor::share_out(const std::vector<Bytes>& chunks) {
  std::deque<std::vector<Bytes>> shares;
  u64 room = 0;
  for (const Bytes chunk : chunks) {
    const std::optional<u64> yield = yield_of_whole_frame(chunk);
    if (!yield || *yield > Compression::kUsualMmapLen) return false;
    if (room <= Compression::kUsualMmapLen || shares.back().size() == kMostPieces) {
      shares.emplace_back();
      room = kBufferSize;
    }
    shares.back().push_back(chunk);
    room -= *yield;
  }
  shares_ = std::move(shares);
  return true;
}

void Decompressor::start_jobs() {
  for (; !shares_.empty() && jobs_.size() < kQueued; shares_.pop_front()) {
    std::optional<Inflater>& inflater = job_inflaters_[filled_ % kBuffers];
    if (!inflater || !inflater->between_frames()) inflater.emplace();
    inflater->start(std::move(shares_.front()));
    jobs_.push_back(std::async(std::launch::async, fill_batch, std::ref(*inflater), next_room()));
  }
}

Decompressor::Batch Decompressor::next_batch() {
  if (worker_.joinable()) return batches_.pop().value_or(Batch());
  if (jobs_.empty()) return fill_batch(inflater_, next_room());
  Batch batch = jobs_.front().get();
  jobs_.pop_front();
  start_jobs();
  if (jobs_.empty() && batch.back().fault) inflater_.lose_stream();
  return batch;
}

Piece& Decompressor::next_piece() {
  if (taken_ == batch_.size()) {
    batch_ = next_batch();
    taken_ = 0;
  }
  Piece& piece = batch_.at(taken_++);
  if (piece.last) --chunks_left_;
  return piece;
}

}  // namespace perfref
