#include "perfref/check/rules.h"

#include <array>

namespace perfref {
namespace {

struct Echo {
  std::vector<std::string_view> root_causes;
  std::vector<std::string_view> prefixes;  // Of the rules that any of those causes sets off.
};

}  // namespace

std::string_view severity_name(Severity severity) {
  return std::to_array<std::string_view>({"error", "warning", "note"})
      .at(static_cast<size_t>(severity));
}

const RuleInfo* find_rule(std::string_view id) {
  for (const RuleInfo& rule : rules()) {
    if (rule.id == id) return &rule;
  }
  return nullptr;
}

bool is_echo(std::string_view rule, std::string_view root_cause) {
  static const std::vector<Echo> echoes = {
      {{"id.outside", "id.section-size", "attr.table-size", "attr.size"},
       {"id.unknown", "id.unlisted", "feature.event-", "attr.none"}},
      {{"attr.unknown-layout", "attr.no-id", "id.duplicate"},
       {"sample.", "callchain.", "cpu.", "time.", "id.mismatch", "id.unlisted"}},
      {{"attr.id-position", "attr.sample-id-all"},
       {"sample.", "callchain.", "cpu.", "time.", "id.un", "id.mismatch", "attr.no-id",
        "record.overrun", "record.leftover", "text."}},
      {{"id.unknown"}, {"id.unlisted"}},
      {{"header.size"}, {"section.overlap", "file.truncated"}},
      {{"feature.table"},
       {"record.past-section", "record.size", "record.framing-lost", "record.impossible-type",
        "feature.", "section.overlap", "file.trailing-bytes", "text.", "cpu.range",
        "compressed.no-feature", "compressed.overlong"}},
      {{"section.overlap"},
       {"feature.overrun", "feature.leftover", "feature.event-", "id.un", "id.duplicate", "text.",
        "file.trailing-bytes"}},
      {{"feature.cpu-count"}, {"cpu.range", "feature.topology"}},
      {{"feature.compression"}, {"compressed.overlong"}},
      {{"compressed.cut-block", "stream.cut"}, {"compressed.empty"}},
      {{"sample.overrun", "sample.leftover"}, {"time.round", "feature.event-attr"}},
  };
  const auto is_root = [&](std::string_view id) { return id == root_cause; };
  const auto covers = [&](std::string_view prefix) {
    return rule != root_cause && rule.starts_with(prefix);
  };
  return std::any_of(echoes.begin(), echoes.end(), [&](const Echo& echo) {
    return std::any_of(echo.root_causes.begin(), echo.root_causes.end(), is_root) &&
           std::any_of(echo.prefixes.begin(), echo.prefixes.end(), covers);
  });
}

}  // namespace perfref
