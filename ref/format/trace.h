// Follows a decoder or an encoder through a layout, to tell where its fields lie.
#pragma once

#include "perfref/base/finding.h"
#include "perfref/format/layout.h"

namespace perfref {

// Names a field within nested layouts, such as "events[2].attr.size".
class FieldPath {
 public:
  void enter(Name name) { steps_.emplace_back().name = name; }
  void at_item(size_t index) { steps_.back().index = index; }
  void leave() { steps_.pop_back(); }
  [[nodiscard]] std::string of(Name name) const;

 private:
  struct Step {
    Name name;
    std::optional<size_t> index;
  };
  std::vector<Step> steps_;
};

struct FieldSpan {
  std::string path;
  size_t position = 0;
  size_t size = 0;
};

class Trace {
 public:
  // A count goes by the name of what it counts, followed by ".count".
  explicit Trace(std::string wanted = {}) : wanted_(std::move(wanted)) {}

  void saw(Name name, size_t position, size_t size);
  void about_to_read(Name name, size_t position, u64 size, size_t remaining);
  void saw_count(Name name, size_t position, size_t size, u64 count);
  void saw_unterminated(Name name, size_t position, size_t size);
  void overran(Name name, size_t position, u64 needed, size_t remaining, Name unit);
  void too_many_items(Name name, size_t position);

  FieldPath path;
  std::optional<FieldSpan> found;         // The wanted field.
  std::optional<FieldSpan> unterminated;  // The first text that has no NUL.

  struct Overrun {
    FieldSpan field;  // The count that is to blame, or else the field that is cut short.
    std::string message;
    bool past_limit = false;
  };
  std::optional<Overrun> overrun;

 private:
  std::string wanted_;
  FieldSpan last_count_;
  u64 last_count_value_ = 0;
};

}  // namespace perfref
