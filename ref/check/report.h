// What the validator found in one recording.
#pragma once

#include "perfref/check/rules.h"

namespace perfref {

// What else about a recording decides how a reader reacts to a finding.
using Traits = u32;
namespace trait {
inline constexpr Traits kPipe = 1;
inline constexpr Traits kDirectory = 1 << 1;
inline constexpr Traits kCompressed = 1 << 2;
inline constexpr Traits kSeveralEvents = 1 << 3;
inline constexpr Traits kNoDataSize = 1 << 4;
inline constexpr Traits kDataCut = 1 << 5;  // The file ends before its data section does.
}  // namespace trait

class Report {
 public:
  struct Entry {
    Finding finding;  // The first of its kind.
    Severity severity = Severity::error;
    u64 count = 1;
    u64 kind = 0;
    std::vector<std::string> effects;  // On the readers that the report is held to.
  };

  // Findings of one rule and one kind, such as a record type, are folded into the first. So `make`
  // is called only for that one, and a fault in every record costs little. It need not set the
  // rule.
  void add(Rule rule, u64 kind, auto make) {
    if (Entry* entry = fold_target(rule, kind)) {
      ++entry->count;
    } else {
      insert(rule, kind, make());
    }
  }

  void add(Finding finding, u64 kind = 0);

  // Takes back the latest finding, when it turns out to be part of another.
  void retract(Rule rule, u64 kind);

  void not_checked(std::string what);

  // Withholds echoes and what concerns only some reader, and sorts the rest.
  void conclude();

  // Puts the worst and most basic findings first.
  void sort();

  [[nodiscard]] size_t count(Severity severity) const;

  std::vector<Entry> entries;
  std::vector<Entry> withheld;
  Traits traits = 0;
  std::vector<std::string> unchecked;
  std::string producer;
  u64 records = 0;
  u64 samples = 0;

 private:
  Entry* fold_target(Rule rule, u64 kind);
  void insert(Rule rule, u64 kind, Finding finding);
};

}  // namespace perfref
