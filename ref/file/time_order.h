#pragma once

#include "perfref/file/reader.h"
#include "perfref/file/sorter.h"

namespace perfref {

// The promise of FINISHED_ROUND. A marker is no barrier: it says only that no later record is older
// than the newest one before the marker that preceded it.
//
//   times     1 4 | 3 7 | 5 9 | 8
//   horizon         0     4     7
class Rounds {
 public:
  void saw(u64 time) { newest_ = std::max(newest_, time); }
  void finish_round() { horizon_ = std::exchange(newest_at_marker_, newest_); }
  [[nodiscard]] u64 horizon() const { return horizon_; }

 private:
  u64 newest_ = 0;
  u64 newest_at_marker_ = 0;
  u64 horizon_ = 0;
};

// A reader's records in time order. Equal times keep their order, and records without a time come
// as soon as they are read. A record that breaks the promise of the rounds comes late.
class TimeOrder {
 public:
  struct Options {
    bool trust_rounds = true;    // If not, nothing with a time comes before all has been read.
    size_t memory = 128 * kMiB;  // It takes only what two rounds need.
  };

  explicit TimeOrder(Reader& reader) : TimeOrder(reader, Options()) {}
  TimeOrder(Reader& reader, Options options);

  // As in Reader. A record with a payload has no time, so its payload is still the reader's next.
  const RawRecord* next();
  [[nodiscard]] const Status& status() const { return status_ ? reader_->status() : status_; }

 private:
  const RawRecord* advance();

  Reader* reader_;
  bool trust_rounds_;
  Sorter sorter_;
  Rounds rounds_;
  bool releasing_ = false;
  bool ended_ = false;
  Status status_;
};

}  // namespace perfref
