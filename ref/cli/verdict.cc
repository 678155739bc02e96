#include "perfref/cli/verdict.h"

#include <nlohmann/json.hpp>

#include <map>
#include <ranges>

#include "perfref/text/escape.h"

namespace perfref::cli {
namespace {

std::string in_hex(Bytes bytes, std::string_view separator) {
  return joined(bytes | std::views::transform([](u8 byte) { return formatted("{:02x}", byte); }),
                separator);
}

using Json = nlohmann::ordered_json;

constexpr auto kSeverityStyles = std::to_array<std::string_view>({"1;31", "1;33", "1;36"});

std::string styled(std::string_view text, std::string_view style, bool colour) {
  return colour ? formatted("\x1b[{}m{}\x1b[0m", style, text) : std::string(text);
}

std::string entry_text(const std::string& path, const Report::Entry& entry, bool colour) {
  const Finding& finding = entry.finding;
  const std::string_view style = kSeverityStyles.at(static_cast<size_t>(entry.severity));
  const std::string label = formatted("{}[{}]", severity_name(entry.severity), finding.rule.id);
  const std::string place = to_string(finding.place);
  std::string text =
      formatted("{}: {}{}{}: {}\n", printable(path), styled(label, style, colour),
                place.empty() ? "" : " ", place, styled(finding.message, "1", colour));
  if (!finding.found.empty()) {
    text += formatted("  found {}, expected {}\n", finding.found, finding.expected);
  }
  if (const Excerpt& excerpt = finding.excerpt; !excerpt.bytes.empty()) {
    const std::string lead = formatted("  {:#010x} | ", excerpt.offset);
    const std::string carets(std::max<size_t>(3 * excerpt.mark_size, 2) - 1, '^');
    text += formatted("{}{}\n{:{}}{} {}\n", lead, in_hex(excerpt.bytes, " "), "",
                      lead.size() + 3 * excerpt.mark, styled(carets, style, colour), finding.field);
  }
  if (!finding.cause.empty()) text += formatted("  {}\n", finding.cause);
  for (const std::string& effect : entry.effects) text += formatted("  {}\n", effect);
  if (entry.count > 1) text += formatted("  and {} more like it\n", entry.count - 1);
  return text;
}

std::string summary(const Verdict& verdict) {
  const Report& report = *verdict.report;
  std::vector<std::string> parts = {counted(report.samples, "sample") + " in " +
                                    counted(report.records, "record")};
  for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
    if (const size_t count = report.count(severity); count != 0) {
      parts.push_back(counted(count, severity_name(severity)));
    }
  }
  if (verdict.allowed != 0) parts.push_back(formatted("{} allowed", verdict.allowed));
  if (!report.producer.empty()) parts.push_back("producer " + printable(report.producer));
  return joined(parts, ", ");
}

// Such as "perf 7.3 reads it; perf 6.1 and 6.12 refuse it (attr.newer-size)".
std::string readers_line(const Verdict& verdict) {
  std::map<std::pair<Reaction, std::string_view>, std::vector<std::string_view>> groups;
  for (const Profile& reader : profiles()) {
    const auto& [reaction, obstacles] = verdict.forecasts.at(reader.column);
    const std::string_view rule = obstacles.empty() ? "" : obstacles.front().finding.rule.id;
    groups[{reaction, rule}].push_back(reader.version());
  }
  std::vector<std::string> clauses;
  for (const auto& [alike, versions] : groups) {
    const std::string_view verb = reaction_verb(alike.first, versions.size() > 1);
    std::string subject(versions.back());
    if (versions.size() > 1) {
      subject = formatted("{} and {}",
                          joined(versions | std::views::take(versions.size() - 1), ", "), subject);
    }
    const std::string reason = alike.second.empty() ? "" : formatted(" ({})", alike.second);
    clauses.push_back(formatted("perf {} {} it{}", subject, verb, reason));
  }
  return joined(clauses, "; ");
}

Json readers_json(const Verdict& verdict) {
  Json readers;
  for (const Profile& reader : profiles()) {
    const auto& [reaction, obstacles] = verdict.forecasts.at(reader.column);
    std::vector<std::string_view> rules;
    for (const Report::Entry& obstacle : obstacles) {
      const std::string_view rule = obstacle.finding.rule.id;
      if (std::ranges::count(rules, rule) == 0) rules.push_back(rule);
    }
    readers[std::string(reader.name)] = {{"reaction", reaction_name(reaction)}, {"rules", rules}};
  }
  return readers;
}

Json entry_json(const Report::Entry& entry) {
  const Finding& finding = entry.finding;
  const Place& place = finding.place;
  Json json = {{"rule", finding.rule.id},
               {"severity", severity_name(entry.severity)},
               {"offset", place.offset.value_or(0)},
               {"message", finding.message},
               {"count", entry.count}};
  if (!entry.effects.empty()) json["effects"] = entry.effects;
  if (place.inner_offset) json["inner_offset"] = *place.inner_offset;
  if (place.record) json["record"] = *place.record;
  for (const auto& [key, value] :
       {std::pair("part", &place.part), std::pair("subject", &place.subject),
        std::pair("field", &finding.field), std::pair("found", &finding.found),
        std::pair("expected", &finding.expected), std::pair("cause", &finding.cause)}) {
    if (!value->empty()) json[key] = *value;
  }
  if (const Excerpt& excerpt = finding.excerpt; !excerpt.bytes.empty()) {
    json["excerpt"] = {{"offset", excerpt.offset},
                       {"hex", in_hex(excerpt.bytes, "")},
                       {"mark", excerpt.mark},
                       {"mark_size", excerpt.mark_size}};
  }
  return json;
}

}  // namespace

std::string as_text(const Verdict& verdict, bool colour) {
  std::string text;
  for (const Report::Entry& entry : verdict.report->entries) {
    text += entry_text(verdict.path, entry, colour);
  }
  for (const std::string& what : verdict.report->unchecked) {
    text += formatted("{}: not checked: {}\n", printable(verdict.path), what);
  }
  if (const std::optional<Advice>& advice = verdict.advice) {
    text += formatted("{}: {}: {}\n", printable(verdict.path), advice->purpose,
                      as_command_line(advice->command));
  }
  const std::string word =
      verdict.passed ? styled("ok", "1;32", colour) : styled("FAILED", "1;31", colour);
  text += formatted("{}: {}: {}\n", printable(verdict.path), word, summary(verdict));
  return text + formatted("{}: {}\n", printable(verdict.path), readers_line(verdict));
}

std::string as_json(const std::vector<Verdict>& verdicts) {
  Json files = Json::array();
  for (const Verdict& verdict : verdicts) {
    Json file = {{"path", verdict.path}, {"passed", verdict.passed}, {"findings", Json::array()}};
    if (const Result<Report>& report = verdict.report) {
      for (const Report::Entry& entry : report->entries)
        file["findings"].push_back(entry_json(entry));
      file["not_checked"] = report->unchecked;
      file["producer"] = report->producer;
      file["records"] = report->records;
      file["samples"] = report->samples;
      file["readers"] = readers_json(verdict);
      if (verdict.advice) file["advice"] = verdict.advice->command;
    } else {
      file["error"] = report.error().message;
    }
    files.push_back(std::move(file));
  }
  return Json{{"version", 1}, {"files", files}}.dump(2, ' ', true, Json::error_handler_t::replace) +
         "\n";
}

std::string as_junit(const std::vector<Verdict>& verdicts) {
  std::string cases;
  size_t failures = 0;
  size_t errors = 0;
  for (const Verdict& verdict : verdicts) {
    std::string outcome;
    if (!verdict.report) {
      ++errors;
      outcome = formatted(R"(<error message="{}"/>)", as_markup(verdict.report.error().message));
    } else if (verdict.passed) {
      outcome = formatted("<system-out>{}</system-out>", as_markup(as_text(verdict, false)));
    } else {
      ++failures;
      const Finding& first = verdict.report->entries.front().finding;
      outcome = formatted(R"(<failure type="{}" message="{}">{}</failure>)", first.rule.id,
                          as_markup(first.message), as_markup(as_text(verdict, false)));
    }
    cases += formatted("    <testcase classname=\"perfref.check\" name=\"{}\">{}</testcase>\n",
                       as_markup(printable(verdict.path)), outcome);
  }
  return formatted(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"perfref check\" tests=\"{}\" failures=\"{}\" errors=\"{}\">\n"
      "{}  </testsuite>\n</testsuites>\n",
      verdicts.size(), failures, errors, cases);
}

}  // namespace perfref::cli
