// What the validator found in one recording.
#pragma once

#include "perfref/check/rules.h"

namespace perfref {

class Report {
 public:
  struct Entry {
    Finding finding;  // The first of its kind.
    Severity severity = Severity::error;
    u64 count = 1;
    u64 kind = 0;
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

  // Drops echoes, and puts the worst and most basic findings first.
  void conclude();

  [[nodiscard]] size_t count(Severity severity) const;

  std::vector<Entry> entries;
  std::vector<std::string> unchecked;
  std::string producer;
  u64 records = 0;
  u64 samples = 0;

 private:
  Entry* fold_target(Rule rule, u64 kind);
  void insert(Rule rule, u64 kind, Finding finding);
};

}  // namespace perfref
