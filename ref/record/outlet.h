#pragma once

#include <atomic>
#include <mutex>
#include <set>

#include "perfref/file/writer.h"

namespace perfref {

// Where the rings' threads meet the writer. In a directory, each ring has a file to itself.
// Otherwise they take turns, and FINISHED_ROUND tells readers how far they may sort.
//
// A marker promises that nothing older than the records before the previous marker is still to
// come. That holds once each ring has been read after the previous marker, and that is written.
class Outlet {
 public:
  struct Batch {
    size_t ring = 0;
    u64 round = 0;  // What `round` said before the ring was read.
    Buffer bytes;   // None, if the ring was empty. That counts towards a round too.
  };

  Outlet(Writer& writer, size_t rings, bool directory)
      : writer_(&writer), rings_(rings), directory_(directory) {}

  // Both may be called by several threads at once, for different rings. This throws a Failure.
  void write(const Batch& batch);
  [[nodiscard]] u64 round() const { return round_; }

 private:
  void write_in_pieces(Bytes records, size_t part);
  void finish_round();

  Writer* writer_;
  size_t rings_;
  bool directory_;
  std::atomic<u64> written_ = 0;
  std::mutex turn_;
  std::atomic<u64> round_ = 0;
  std::set<size_t> drained_;
  bool round_has_records_ = false;
};

}  // namespace perfref
