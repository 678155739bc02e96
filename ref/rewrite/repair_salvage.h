// Reads the records of a damaged recording, and accounts for every byte that is in none of them.
#pragma once

#include <set>

#include "perfref/rewrite/feed.h"
#include "perfref/rewrite/repair_scanner.h"

namespace perfref {

// A frame's checksum comes after its content, so only a later pass can leave that content out.
class Hindsight {
 public:
  // The file, the compressed record in which a frame first yields, and that record's yield so far.
  using Frame = std::tuple<size_t, u64, u64>;

  void condemn(const Frame& frame) { has_news_ |= failed_.insert(frame).second; }
  [[nodiscard]] bool has_failed(const Frame& frame) const { return failed_.contains(frame); }

  // Whether anything was learned since the last call.
  bool is_news() { return std::exchange(has_news_, false); }

 private:
  std::set<Frame> failed_;
  bool has_news_ = false;
};

struct Salvage {
  const Metadata& metadata;
  RecordConsumer& consumer;
  Ledger& ledger;
  Hindsight& hindsight;
  ProgressMeter& meter;
};

// `data` is the part of the main file to read. Throws a Failure if the system or the consumer does.
void salvage(const Input& input, Section data, const Salvage& job);

// Where a record of the input lies.
Place place_in(const Input& input, const RawRecord& record);
void note_resized(const Input& input, const RawRecord& record, Ledger& ledger);

}  // namespace perfref
