#include "perfref/rewrite/ledger.h"

#include <array>

namespace perfref {

std::string_view effect_name(Effect effect) {
  return std::to_array<std::string_view>({"harmed", "dropped", "changed", "rebuilt", "remains"})
      .at(static_cast<size_t>(effect));
}

std::string Ledger::Entry::message() const {
  return noun.empty() ? text : counted(count, noun) + " " + text;
}

void Ledger::note(Effect effect, std::string text, Place place) {
  count(effect, 1, {}, std::move(text), std::move(place));
}

void Ledger::count(Effect effect, u64 number, std::string noun, std::string text, Place place) {
  // A text may name a record's type, and a file may have millions of those.
  constexpr size_t kMostEntries = 500;
  if (number == 0) return;
  effects_ |= 1U << static_cast<unsigned>(effect);
  if (entries_.size() >= kMostEntries && !positions_.contains({effect, noun, text})) {
    noun = "item";
    text = "of other kinds";
  }
  const auto [found, is_new] = positions_.try_emplace({effect, noun, text}, entries_.size());
  if (is_new) entries_.push_back({effect, std::move(noun), std::move(text), 0, std::move(place)});
  entries_[found->second].count += number;
}

std::vector<Ledger::Entry> Ledger::entries() const {
  std::vector<Entry> sorted = entries_;
  std::ranges::stable_sort(sorted, {}, &Entry::effect);
  return sorted;
}

}  // namespace perfref
