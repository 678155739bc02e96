// A file of known failures, which people may edit and comment. All of this throws a Failure.
#pragma once

#include "corpus/conform/results.h"

namespace perfref::conform {

class Baseline {
 public:
  // `ids` has every case of the suite, whether or not it is run.
  Baseline(std::string_view text, const std::string& name, std::string suite, Lines ids);

  // Marks the known failures, and lists the stale entries.
  void apply(Results& results) const;

  // Makes the entries of the cases that were run agree with them, and keeps everything else.
  void update(const Results& results);
  [[nodiscard]] std::string text() const;

 private:
  struct Entry {
    std::string id;  // Empty for a line with only a comment.
    std::vector<Outcome> outcomes;
    std::string comment;  // From the # on.
  };

  void take_line(std::string_view line);

  std::string suite_;
  Lines ids_;
  std::vector<Entry> entries_;
};

}  // namespace perfref::conform
