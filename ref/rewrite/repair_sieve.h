// Passes on the records that are valid under a repaired recording's events and features.
#pragma once

#include "perfref/format/record_decoder.h"
#include "perfref/rewrite/feed.h"

namespace perfref {

class Sieve final : public RecordConsumer {
 public:
  // The metadata learns from the records that pass, as a reader of the output will.
  Sieve(Metadata& metadata, Feed& feed, const Input& input, Ledger& ledger)
      : metadata_(metadata), feed_(feed), input_(input), ledger_(ledger), decoder_(metadata) {}

  void add_record(const RawRecord& record) override;
  void add_payload(Bytes piece) override;
  void finish();

 private:
  bool is_settled(const RawRecord& record);
  const char* fault_in(const RawRecord& record);
  [[nodiscard]] bool adds_shared_id(const simpleperf::EventIds& added) const;
  void add_split_piece(const RawRecord& record);
  void pass(const RawRecord& record);
  void drop(const RawRecord& record, const char* why, u64 count = 1);

  Metadata& metadata_;
  Feed& feed_;
  const Input& input_;
  Ledger& ledger_;
  RecordDecoder decoder_;
  bool passes_payload_ = false;

  // simpleperf's pieces of one record wait until they are known to add up.
  std::vector<Buffer> pieces_;
  u64 pieces_size_ = 0;
  RawRecord first_piece_;
};

}  // namespace perfref
