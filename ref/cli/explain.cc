
#include "perfref/check/rules.h"
#include "perfref/cli/commands.h"
#include "perfref/cli/terminal.h"

namespace perfref::cli {
namespace {

constexpr std::string_view kPageHead = R"(# Rules

`perfref explain --markdown` writes this page from the table in `ref/check/rule_table.cc`.
[Checking a recording](checking.md) describes the severities and the output. A source is a path in
the Linux tree, unless it names something else. "perfref" marks a rule that no other reader states.

| Rule | Severity | Explanation | Remedy | Source |
| --- | --- | --- | --- | --- |
)";

std::string_view first_sentence(std::string_view text) {
  const size_t stop = text.find(". ");
  return stop == std::string_view::npos ? text : text.substr(0, stop + 1);
}

}  // namespace

const RuleInfo& require_rule(const std::string& id) {
  const RuleInfo* rule = find_rule(id);
  if (rule == nullptr) {
    fail(kUsageError, "there is no rule " + quote(id), "`perfref explain` lists them.");
  }
  return *rule;
}

int run_explain(const ExplainOptions& options) {
  if (!options.rule.empty()) {
    const RuleInfo& rule = require_rule(options.rule);
    print(formatted("{}[{}]\n\n{}\n\nRemedy: {}\nSource: {}\n", severity_name(rule.severity),
                    rule.id, rule.explanation, rule.remedy, rule.source));
    return kExitFine;
  }
  std::string text(options.markdown ? kPageHead : "");
  for (const RuleInfo& rule : rules()) {
    const std::string_view severity = severity_name(rule.severity);
    text += options.markdown
                ? formatted("| `{}` | {} | {} | {} | {} |\n", rule.id, severity, rule.explanation,
                            rule.remedy, rule.source)
                : formatted("{:<27}{:<9}{}\n", rule.id, severity, first_sentence(rule.explanation));
  }
  print(text);
  return kExitFine;
}

}  // namespace perfref::cli
