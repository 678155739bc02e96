// Decompresses the chunks of one zstd stream. A chunk is what one compressed record holds.
//
// perf flushes one frame for ever and never ends it, and cuts it into chunks at any byte. Other
// producers end a frame in each chunk, or now and then. One context serves them all.
#pragma once

#include <memory>

#include "perfref/base/finding.h"

struct ZSTD_DCtx_s;

namespace perfref {

// Some of what one chunk yields.
struct Piece {
  Bytes bytes;
  bool last = false;
  bool opens_frame = false;     // The chunk starts with a frame's magic number.
  bool skipped = false;         // It cannot be read because of an earlier fault.
  bool several_frames = false;  // It has yielded output from more than one frame.
  bool restarted = false;       // Its output does not continue what came before.
  std::unique_ptr<Finding> fault;
};

// The first bytes of a frame.
inline constexpr std::string_view kZstdMagic = "\x28\xb5\x2f\xfd";

// What the chunk says that it yields, if it is one whole frame that says so.
std::optional<u64> yield_of_whole_frame(Bytes chunk);

class Inflater {
 public:
  Inflater();

  // The chunks must stay where they are until it is no longer busy.
  void start(std::vector<Bytes> chunks);
  [[nodiscard]] bool busy() const { return next_ < chunks_.size(); }

  // A frame that fits in `room` and fails its checksum yields nothing. After any fault, chunks are
  // skipped until one opens a frame.
  Piece inflate(std::span<u8> room);
  void lose_stream() { lost_ = true; }

  // The frame that the last piece ended in, or that failed.
  struct Frame {
    u64 input = 0;
    u64 yield = 0;
    bool has_checksum = false;
  };
  [[nodiscard]] const Frame& frame() const { return frame_; }
  [[nodiscard]] bool between_frames() const { return !lost_ && wanted_ == 0; }
  [[nodiscard]] bool within_frame() const { return !lost_ && wanted_ != 0; }

  // What is wrong with the stream if it ends here.
  std::optional<Finding> finish();

 private:
  void open_chunk(Piece& piece);
  void follow_frame(Bytes input);
  [[nodiscard]] bool between_blocks() const;

  std::unique_ptr<ZSTD_DCtx_s, size_t (*)(ZSTD_DCtx_s*)> context_;
  std::vector<Bytes> chunks_;
  size_t next_ = 0;
  size_t consumed_ = 0;
  size_t wanted_ = 0;  // zstd's hint of how much input it needs next; 0 between frames.
  bool within_chunk_ = false;
  bool chunk_yielded_ = false;
  bool chunk_ended_frame_ = false;  // After it had yielded something.
  bool lost_ = false;
  Frame frame_;
};

}  // namespace perfref
