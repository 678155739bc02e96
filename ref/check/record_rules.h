#pragma once

#include "perfref/check/meaning_rules.h"
#include "perfref/check/reader_rules.h"
#include "perfref/format/record_decoder.h"

namespace perfref {

// Rules on the form of records: their types, sizes and compression, and whether their fields fit.
// Those that pass go on to MeaningRules.
class RecordRules {
 public:
  explicit RecordRules(Inspection& inspection);

  // False once the framing is lost, so that what follows is not worth reading.
  bool check(const RawRecord& record);
  void on_fault(const Finding& fault);
  void on_chunk(const ChunkSummary& chunk);
  void finish();

 private:
  // A finding that a wrong size would also explain. The next record settles it.
  struct Suspect {
    Rule rule;
    u64 kind = 0;      // That the finding was folded under.
    RawRecord record;  // Only for its type and place.
    size_t size = 0;
    std::vector<RecordType> followers;  // The unknown types that have come since.

    [[nodiscard]] bool is_garbage() const { return is_impossible(record.type); }
  };

  [[gnu::noinline]] bool check_unusual(const RawRecord& record);
  bool check_unknown_type(const RawRecord& record);
  void check_fields(const RawRecord& record, const Event* event);
  [[gnu::noinline]] void report_unaligned(const RawRecord& record);
  [[gnu::noinline]] void report_no_event(const RawRecord& record);
  [[gnu::noinline]] void report_overrun(const RawRecord& record, const Event* event);
  [[gnu::noinline]] bool check_leftover(const RawRecord& record, const Event* event,
                                        const Record& decoded);
  void check_wrapper(const RawRecord& record);
  void check_feature_record(const RawRecord& record);
  void check_split(const RawRecord& record);
  void report_framing_lost();
  void suspect(Rule rule, const RawRecord& record);
  void add(Rule rule, const RawRecord& record, auto make);

  Inspection& inspection_;
  const Metadata& metadata_;
  Report& report_;
  RecordDecoder decoder_;
  MeaningRules meaning_;
  ReaderRules readers_;
  std::optional<Suspect> suspect_;
  bool framing_lost_ = false;

  Place wrapper_;
  std::optional<u32> mmap_len_;

  // Of the simpleperf record that is being joined.
  std::optional<Place> split_;
  Buffer split_header_;
  u64 split_size_ = 0;
};

}  // namespace perfref
