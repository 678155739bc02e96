// The records inside the compressed records of one damaged file.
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

 private:
  Bytes chunk_of(const RawRecord& wrapper, bool is_cut);
  void inflate(Bytes chunk);
  void take(Bytes output, u64 earlier_yield);
  void scan(bool is_last);
  void pass_on(Scanner::Step step);
  bool end_stream();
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
  Hindsight::Frame frame_;
  u64 frame_start_ = 0;  // These three count in the decompressed stream.
  u64 restart_ = 0;
  u64 position_ = 0;
  Buffer waiting_;  // From the position on.
};

}  // namespace perfref
