#pragma once

#include <set>

#include "perfref/file/time_order.h"
#include "perfref/text/lines.h"

namespace perfref {

// A recording without what its layout decides, as JSON lines that are equal if they mean the same.
class Meaning {
 public:
  Meaning(Reader& reader, bool time_order);

  // Passes over the records that only carry events, features or other records.
  const RawRecord* next();
  std::string_view line_of(const RawRecord& record);  // Lasts until the next call.

  // Whether the record's bytes mean the same in the other recording, once the events are equal.
  [[nodiscard]] bool reads_like(const RawRecord& record, const Meaning& other) const;

  // Each event, feature and build id, by its title. Complete only after the last record.
  std::map<std::string, std::string> facts();

  [[nodiscard]] Reader& reader() const { return *reader_; }
  [[nodiscard]] const Status& status() const {
    return sorted_ ? sorted_->status() : reader_->status();
  }

 private:
  bool is_carrier(const RawRecord& record);
  void add_build_id(BuildId id, u16 misc);
  std::string take_line();

  Reader* reader_;
  const Metadata* metadata_;
  std::optional<TimeOrder> sorted_;
  RecordLines lines_;
  JsonWriter json_{JsonWriter::Detail::meaning};
  std::map<std::string, std::set<std::string>> build_ids_;  // A path may have had several builds.
};

}  // namespace perfref
