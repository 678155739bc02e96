#include "corpus/conform/baseline.h"

#include <format>

#include "corpus/conform/words.h"

namespace perfref::conform {
namespace {

constexpr std::string_view kTitle = "perfref-baseline";
constexpr std::string_view kBaselineVersion = "1";

}  // namespace

Baseline::Baseline(std::string_view text, const std::string& name, std::string suite, Lines ids)
    : suite_(std::move(suite)), ids_(std::move(ids)) {
  if (text.contains('\0')) {
    fail(kUsageError, printable(name) + " is not plain text. If it is UTF-16, save it as UTF-8");
  }
  for (size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : text.empty() ? 0 : 1);
    if (const Status taken = attempt([&] { take_line(line); }); !taken) {
      fail(kUsageError,
           std::format("{}, line {}: {}", printable(name), number, taken.error().message));
    }
  }
}

void Baseline::take_line(std::string_view line) {
  const size_t hash = std::min(line.find('#'), line.size());
  const Lines words = pieces_of(line.substr(0, hash), " \t,");
  Entry entry{words.empty() ? "" : words[0], {}, std::string(line.substr(hash))};
  if (entry.id == kTitle) {
    if (words.size() != 3) fail(kUsageError, "the title takes a version and a suite");
    if (words[1] != kBaselineVersion) {
      fail(kUsageError,
           std::format("version {} is unknown. Upgrade perfref-conform", printable(words[1])));
    }
    if (words[2] != suite_) fail(kUsageError, "this baseline is for the suite " + quote(words[2]));
    if (!entry.comment.empty()) entries_.push_back({.comment = entry.comment});
    return;
  }
  if (words.size() == 1) fail(kUsageError, quote(entry.id) + " has no outcome after it");
  if (!words.empty() && std::ranges::count(entries_, entry.id, &Entry::id) != 0) {
    fail(kUsageError, quote(entry.id) + " is listed twice");
  }
  for (size_t i = 1; i < words.size(); ++i) entry.outcomes.push_back(outcome_named(words[i]));
  entries_.push_back(std::move(entry));
}

void Baseline::apply(Results& results) const {
  for (const Entry& entry : entries_) {
    if (entry.id.empty()) continue;
    const auto result = std::ranges::find(results.cases, entry.id, &CaseResult::id);
    if (result == results.cases.end()) {
      if (!holds(ids_, entry.id)) results.stale.push_back(entry.id + " is no case of this suite");
    } else if (holds(entry.outcomes, result->outcome)) {
      result->known = result->failed();
    } else {
      results.stale.push_back(std::format("{} is listed as {}, and is now {}", entry.id,
                                          name_of(entry.outcomes[0]), name_of(result->outcome)));
    }
  }
}

void Baseline::update(const Results& results) {
  std::erase_if(entries_,
                [&](const Entry& entry) { return !entry.id.empty() && !holds(ids_, entry.id); });
  for (const CaseResult& result : results.cases) {
    const auto entry = std::ranges::find(entries_, result.id, &Entry::id);
    if (entry == entries_.end()) {
      if (result.failed()) entries_.push_back({result.id, {result.outcome}});
    } else if (holds(entry->outcomes, result.outcome)) {
      continue;
    } else if (result.failed()) {
      entry->outcomes = {result.outcome};
    } else {
      entries_.erase(entry);
    }
  }
}

std::string Baseline::text() const {
  std::string text = std::format("{} {} {}\n", kTitle, kBaselineVersion, suite_);
  for (const Entry& entry : entries_) {
    text += entry.id;
    for (size_t i = 0; i < entry.outcomes.size(); ++i) {
      text.append(i == 0 ? " " : ",").append(name_of(entry.outcomes[i]));
    }
    text.append(entry.id.empty() || entry.comment.empty() ? "" : "  ").append(entry.comment + "\n");
  }
  return text;
}

}  // namespace perfref::conform
