// Sorts the compressed records of one file into the zstd streams that they belong to.
//
// perf inject copies the files of a directory into one, in turns of 2 MiB. A stream's first turn
// starts with zstd's magic number, and a full turn ends by that count. Nothing marks the end of a
// stream's last turn, so that is found by trial: what follows does not decode as part of it.
//
//   A A A A | B B | C C C C | A A A A | C | A A
#pragma once

#include <list>

#include "perfref/rewrite/repair_unpacker.h"

namespace perfref {

class Streams {
 public:
  Streams(const Input& input, const Salvage& job) : input_(input), job_(job) {
    streams_.emplace_back(input, job);
  }

  // As in Unpacker.
  bool add(const RawRecord& wrapper, bool is_cut);
  void miss_chunk() { streams_.front().miss_chunk(); }
  void finish();

 private:
  void choose_stream(const RawRecord& wrapper);
  void try_out(const RawRecord& wrapper, bool is_cut);
  void end_stream();

  struct Held {
    RawRecord wrapper;
    Buffer bytes;
  };

  const Input& input_;
  const Salvage& job_;
  std::list<Unpacker> streams_;  // The first has the turn, and the others wait in order.
  u64 turn_ = 0;
  std::vector<Held> unproven_;  // Since the stream last gave a sound record.
};

}  // namespace perfref
