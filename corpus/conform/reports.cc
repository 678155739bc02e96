#include "corpus/conform/reports.h"

#include <format>
#include <map>

#include "perfref/text/escape.h"

namespace perfref::conform {
namespace {

// Most details quote their file or program already, and need no second pair of quotes.
std::string for_terminal(std::string_view text) {
  const bool is_plain = std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
  return is_plain ? std::string(text) : printable(text);
}

std::string explanation(const CaseResult& result, std::string_view indent) {
  std::string text;
  const auto add = [&](std::string_view line) {
    if (!line.empty()) text += std::format("{}{}\n", indent, for_terminal(line));
  };
  add(result.reason);
  for (const std::string& detail : result.details) add(detail);
  if (!result.reproduce.empty()) text += std::format("{}$ {}\n", indent, result.reproduce);
  return text;
}

// A first run can fail hundreds of cases for a few causes, so each topic shows only its first.
std::string cases_as_text(const Results& results, bool verbose) {
  const auto differ = [](const CaseResult& a, const CaseResult& b) {
    return a.topic() != b.topic();
  };
  const bool is_one_topic =
      std::ranges::adjacent_find(results.cases, differ) == results.cases.end();
  const size_t most = is_one_topic ? SIZE_MAX : 3;
  std::string text;
  std::map<std::string, size_t> failures;
  for (const CaseResult& result : results.cases) {
    const bool is_new = result.failed() && !result.known;
    if (!verbose && (!is_new || ++failures[result.topic()] > most)) continue;
    text += std::format("{}: {}{}\n{}", result.id, name_of(result.outcome),
                        result.known ? " (known)" : "", explanation(result, "    "));
  }
  for (const auto& [topic, count] : failures) {
    if (count <= most) continue;
    text += std::format("{0}: {1} more, which --only {0} shows\n", topic, count - most);
  }
  return text;
}

}  // namespace

std::string as_text(const Results& results, bool verbose) {
  std::string text = cases_as_text(results, verbose);
  for (const std::string& entry : results.stale) text += "stale: " + for_terminal(entry) + "\n";
  if (!results.stale.empty()) text += "--update-baseline brings the baseline up to date.\n";

  text += std::format("{}{} as a {}, {}\n", text.empty() ? "" : "\n",
                      for_terminal(results.implementation), results.suite,
                      counted(results.cases.size(), "case"));
  for (const std::string_view name : kOutcomeNames) {
    text += std::format("{:>7}  {}\n", results.count(outcome_named(name)), name);
  }
  const size_t fresh = results.new_failures();
  const size_t known = results.failures() - fresh;
  if (results.tested_nothing()) return text + "FAILED: every case is unsupported\n";
  text += results.is_ok() ? "ok" : "FAILED";
  text += std::format(": {}", counted(fresh, known == 0 ? "failure" : "new failure"));
  if (known != 0) text += std::format(", {} known", known);
  if (!results.stale.empty()) text += std::format(", {} stale", results.stale.size());
  return text + "\n";
}

// A known failure counts as skipped, and a stale entry as a failed case.
std::string as_junit(const Results& results) {
  const std::string suite = as_markup(results.implementation + " " + results.suite);
  std::string cases;
  const auto add = [&](std::string_view group, std::string_view name, double seconds,
                       std::string_view inner) {
    cases += std::format(R"(<testcase classname="{}.{}" name="{}" time="{:.3f}">{}</testcase>)"
                         "\n",
                         results.suite, as_markup(group), as_markup(name), seconds, inner);
  };
  size_t skipped = 0;
  for (const CaseResult& result : results.cases) {
    const bool skips = result.known || result.outcome == Outcome::unsupported;
    skipped += skips ? 1 : 0;
    const std::string inner =
        std::format(R"(<{0} message="{1}{2}">{3}</{0}>)", skips ? "skipped" : "failure",
                    name_of(result.outcome), result.known ? " (known)" : "",
                    as_markup(explanation(result, "")));
    add(result.topic(), result.id, result.seconds, result.outcome == Outcome::pass ? "" : inner);
  }
  for (const std::string& entry : results.stale) {
    add("baseline", entry, 0, R"(<failure message="stale"/>)");
  }
  return std::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
<testsuite name="{}" tests="{}" failures="{}" errors="0" skipped="{}">
{}</testsuite>
</testsuites>
)",
                     suite, results.cases.size() + results.stale.size(),
                     results.new_failures() + results.stale.size(), skipped, cases);
}

}  // namespace perfref::conform
