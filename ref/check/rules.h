// The rules. Their one table is in rule_table.cc: `perfref explain` and docs/rules.md come from it.
#pragma once

#include "perfref/base/finding.h"

namespace perfref {

enum class Severity : u8 {
  error,    // Data is missing, or cannot be decoded with certainty.
  warning,  // It decodes, but departs from what the kernel or perf defines, or trips a reader.
  note,     // Legal, and worth knowing.
};

std::string_view severity_name(Severity severity);

struct RuleInfo {
  std::string_view id;
  Severity severity;
  std::string_view source;  // Where the requirement comes from.
  std::string_view explanation;
  std::string_view remedy;
};

// In the order in which one fault can cause another: container, events, features, records.
std::span<const RuleInfo> rules();

// Null if there is no such rule.
const RuleInfo* find_rule(std::string_view id);

// Such a rule finds no fault, only something that a reader cannot take.
inline bool is_about_readers(Rule rule) { return rule.id.starts_with("reader."); }

// Whether a finding of one rule is to be expected once there is one of the other.
bool is_echo(std::string_view rule, std::string_view root_cause);

}  // namespace perfref
