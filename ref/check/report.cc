#include "perfref/check/report.h"

#include "perfref/base/result.h"

namespace perfref {

Report::Entry* Report::fold_target(Rule rule, u64 kind) {
  constexpr size_t kMostKinds = 8;
  size_t kinds = 0;
  for (Entry& entry : entries) {
    if (entry.finding.rule == rule && (entry.kind == kind || ++kinds == kMostKinds)) return &entry;
  }
  return nullptr;
}

void Report::insert(Rule rule, u64 kind, Finding finding) {
  finding.rule = rule;
  const RuleInfo* info = find_rule(rule.id);
  if (info == nullptr) fail(std::move(finding));  // It is not about the recording.
  entries.push_back({std::move(finding), info->severity, 1, kind});
}

void Report::add(Finding finding, u64 kind) {
  add(finding.rule, kind, [&] { return std::move(finding); });
}

void Report::retract(Rule rule, u64 kind) {
  if (Entry* entry = fold_target(rule, kind)) --entry->count;
  std::erase_if(entries, [](const Entry& entry) { return entry.count == 0; });
}

void Report::not_checked(std::string what) {
  if (std::find(unchecked.begin(), unchecked.end(), what) == unchecked.end()) {
    unchecked.push_back(std::move(what));
  }
}

void Report::conclude() {
  sort();
  const std::vector<Entry> all = std::exchange(entries, {});
  for (const Entry& entry : all) {
    const auto explains = [&](const Entry& root) {
      return root.severity <= entry.severity &&
             is_echo(entry.finding.rule.id, root.finding.rule.id);
    };
    const bool withhold =
        is_about_readers(entry.finding.rule) || std::ranges::any_of(all, explains);
    (withhold ? withheld : entries).push_back(entry);
  }
}

void Report::sort() {
  std::stable_sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) {
    return std::pair(a.severity, find_rule(a.finding.rule.id)) <
           std::pair(b.severity, find_rule(b.finding.rule.id));
  });
}

size_t Report::count(Severity severity) const {
  return static_cast<size_t>(std::count_if(entries.begin(), entries.end(), [&](const Entry& entry) {
    return entry.severity == severity;
  }));
}

}  // namespace perfref
