// Reads the records of a damaged recording, and accounts for every byte that is in none of them.
#pragma once

#include <set>

#include "perfref/rewrite/feed.h"
#include "perfref/rewrite/repair_scanner.h"

namespace perfref {

// What one pass finds out too late to act on, for the next to know beforehand.
struct Hindsight {
  // The file, the compressed record in which a frame first yields, and that record's yield so far.
  using Frame = std::tuple<size_t, u64, u64>;

  std::set<Frame> failed_frames;  // A checksum comes after the content that it covers.
  // The file and the compressed record before which one of several joined streams ends.
  std::multiset<std::pair<size_t, u64>> stream_ends;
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
void note_joined(const Input& input, const RawRecord& wrapper, Ledger& ledger);
void note_resized(const Input& input, const RawRecord& record, Ledger& ledger);

}  // namespace perfref
