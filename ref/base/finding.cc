#include "perfref/base/finding.h"

namespace perfref {

Excerpt::Excerpt(Bytes whole, u64 whole_offset, size_t position, size_t size) {
  constexpr size_t kLead = 8;
  constexpr size_t kShown = 24;
  position = std::min(position, whole.size());
  mark = std::min(position, kLead);
  const Bytes shown = at_most(whole.subspan(position - mark), kShown);
  offset = whole_offset + position - mark;
  bytes.assign(shown.begin(), shown.end());
  mark_size = std::min(size, shown.size() - mark);
}

std::string to_string(const Place& place) {
  std::vector<std::string> steps;
  if (!place.part.empty()) steps.push_back("in " + printable(place.part));
  if (place.offset) steps.push_back(formatted("at {:#x}", *place.offset));
  if (place.inner_offset) steps.push_back(formatted("inner {:#x}", *place.inner_offset));
  if (place.record) {
    steps.push_back(formatted("record {} ({})", *place.record, place.subject));
  } else if (!place.subject.empty()) {
    steps.push_back(place.subject);
  }
  return joined(steps, ", ");
}

std::string to_string(const Finding& finding) {
  const std::string place = to_string(finding.place);
  std::string text = place.empty() ? finding.message : place + ": " + finding.message;
  if (!finding.cause.empty()) text += "\n  " + finding.cause;
  return text;
}

std::string quote(std::string_view text) { return formatted("{:?}", text); }

std::string printable(std::string_view text) {
  std::string escaped = quote(text);
  return escaped.size() == text.size() + 2 ? std::string(text) : escaped;
}

std::string counted(u64 count, std::string_view noun) {
  return formatted("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace perfref
