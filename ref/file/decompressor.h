#pragma once

#include <array>
#include <future>
#include <thread>

#include "perfref/base/channel.h"
#include "perfref/file/inflater.h"

namespace perfref {

// Decompresses a few batches ahead of its user, when there is enough to do. A stream gets a second
// thread. Chunks that are each a whole frame, as perfref writes them, get a thread for each batch.
class Decompressor {
 public:
  Decompressor();
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;
  ~Decompressor() { batches_.close(); }

  // True once the last piece of every chunk has been taken. Only then may more be submitted.
  [[nodiscard]] bool idle() const { return chunks_left_ == 0; }
  void submit(std::vector<Bytes> chunks);

  // Lasts until the next call.
  Piece& next_piece();

  // For use while idle.
  Inflater& inflater();

 private:
  using Batch = std::vector<Piece>;
  static constexpr size_t kQueued = 3;
  static constexpr size_t kBuffers = kQueued + 2;  // One more is being filled, and one read.
  static constexpr size_t kBufferSize = kMiB;
  static constexpr size_t kMostPieces = 1024;

  std::span<u8> next_room();
  static Batch fill_batch(Inflater& inflater, std::span<u8> room);
  bool share_out(const std::vector<Bytes>& chunks);
  void start_jobs();
  Batch next_batch();

  Inflater inflater_;
  std::unique_ptr<u8[]> buffers_;  // NOLINT(*-c-arrays): left untouched until they are needed.
  size_t filled_ = 0;
  Batch batch_;
  size_t taken_ = 0;
  size_t chunks_left_ = 0;
  Channel<Batch> batches_{kQueued};
  std::jthread worker_;

  std::deque<std::vector<Bytes>> shares_;  // Of whole frames, that no job has taken yet.
  std::array<std::optional<Inflater>, kBuffers> job_inflaters_;
  std::deque<std::future<Batch>> jobs_;
};

}  // namespace perfref
