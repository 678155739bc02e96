// The records inside the compressed records of one damaged zstd stream.
//
// A zstd frame copies from its own earlier output. So once a piece of it is missing or wrong, the
// rest may decode without an error into records that never were. Such a frame is given up.
#pragma once

#include "perfref/file/inflater.h"
#include "perfref/rewrite/repair_salvage.h"

namespace perfref {

class Unpacker {
 public:
  Unpacker(const Input& input, const Salvage& job) : input_(input), job_(job) {}

  // False if zstd objects to it.
  bool add(const RawRecord& wrapper, bool is_cut);

  // Says that a compressed record may have been lost at this point.
  void miss_chunk();
  void finish();

  // Whether it starts a frame, while this stream's is still open.
  [[nodiscard]] bool is_interrupted_by(const RawRecord& wrapper) const;

  // So far: the records that have come out, and the signs that zstd was given the wrong bytes.
  [[nodiscard]] u64 records() const { return records_; }
  [[nodiscard]] u64 doubts() const { return doubts_; }

 private:
  Bytes chunk_of(const RawRecord& wrapper, bool is_cut);
  void inflate(Bytes chunk);
  void take(Bytes output, u64 earlier_yield);
  void scan(bool is_last);
  void pass_on(Scanner::Step step);
  bool goes_back_in_time(const RawRecord& record);
  void end_stream();
  void give_up_frame();
  void lose_stream();
  void drop(u64 count, const char* noun, const char* text);

  const Input& input_;
  const Salvage& job_;
  std::optional<Inflater> inflater_;
  std::optional<Scanner> scanner_;
  Buffer room_;
  RawRecord wrapper_;  // Only for its place.
  bool was_cut_ = false;
  bool lost_ = false;
  u64 records_ = 0;
  u64 doubts_ = 0;
  u64 time_ = 0;
  Hindsight::Frame frame_;
  u64 frame_start_ = 0;  // These three count in the decompressed stream.
  u64 restart_ = 0;
  u64 position_ = 0;
  Buffer waiting_;  // From the position on.
};

}  // namespace perfref
