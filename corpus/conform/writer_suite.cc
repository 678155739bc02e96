// Gives a writer the text of each sound vector, and judges its file by validity and by meaning.
#include <format>

#include "corpus/conform/suite.h"
#include "corpus/conform/words.h"
#include "corpus/harness/files.h"
#include "perfref/check/check.h"
#include "perfref/text/diff.h"
#include "perfref/text/dump.h"

namespace perfref::conform {
namespace {

using vectors::Vector;

// Every field is spelled out, so that a writer need know no defaults. Where to cut compressed
// records is the writer's choice, so the text says no more than that it may compress.
std::string text_of(const Path& file) {
  Reader reader = must(Reader::open(file));
  std::string dumped;
  must(dump(reader, {}, [&](std::string_view lines) { dumped += lines; }));
  const bool compressed = dumped.contains(R"(,"compressed":true)");
  std::string text;
  for (std::string& line : pieces_of(dumped, "\n")) {
    if (line.starts_with(R"({"type":"COMPRESSED)")) continue;
    if (compressed && line.contains(R"("feature":"COMPRESSED")")) continue;
    if (compressed && text.empty()) line.insert(line.size() - 1, R"(,"compress":3)");
    const size_t wrapping = line.rfind(R"(,"compressed":true)");
    text += wrapping == std::string::npos ? line + "\n" : line.substr(0, wrapping) + "}\n";
  }
  return text;
}

// A warning is the writer's fault only if the same content can be written without it.
Lines findings_in(const Path& written, const Path& original) {
  const Report unavoidable = must(check(original));
  const Report report = must(check(written));
  Lines findings;
  for (const Report::Entry& entry : report.entries) {
    const auto is_same = [&](const Report::Entry& other) {
      return other.finding.rule == entry.finding.rule;
    };
    if (entry.severity == Severity::note || std::ranges::any_of(unavoidable.entries, is_same))
      continue;
    findings.push_back(to_string(entry.finding));
  }
  return findings;
}

// Writers add features of their own, such as VERSION, and names for events that have none.
bool is_addition(const Difference& difference) {
  return (difference.subject.starts_with("feature ") && difference.field.empty() &&
          difference.first == "absent") ||
         (difference.subject.starts_with("attr ") && difference.field == "name" &&
          difference.first == R"("")");
}

Lines differences_in(const Path& written, const Path& original) {
  constexpr size_t kMostShown = 5;
  Reader expected = must(Reader::open(original));
  Reader found = must(Reader::open(written));
  Lines lines;
  for (const Difference& difference : must(diff(expected, found, {.most = SIZE_MAX}))) {
    if (is_addition(difference) || lines.size() == kMostShown) continue;
    lines.push_back(std::format("{}: {} is {}, and should be {}", difference.subject,
                                difference.field.empty() ? "it" : difference.field,
                                difference.second, difference.first));
  }
  return lines;
}

Judgement write_vector(const Vector& vector, Trial& trial) {
  const Path original = trial.fresh_path(vector.id, ".data");
  const Path text = trial.fresh_path(vector.id, ".jsonl");
  const Path written = trial.fresh_path(vector.id, ".written");
  must(write(vector, original));
  harness::write_file(text, text_of(original));
  const harness::Outcome run = harness::run(trial.noted(trial.adapter.to_write(text, written)));
  if (!run.succeeded()) return judge_ending(run);
  if (!is_regular_file(written) && !is_directory(written)) {
    return {Outcome::wrong_content, {"exit status 0, and no file"}};
  }
  const Result<Lines> faults = attempt([&] {
    const Lines findings = findings_in(written, original);
    return findings.empty() ? differences_in(written, original) : findings;
  });
  if (!faults) return {Outcome::wrong_content, {to_string(faults.error())}};
  return {faults->empty() ? Outcome::pass : Outcome::wrong_content, *faults};
}

}  // namespace

std::vector<Case> writer_cases() {
  std::vector<Case> cases;
  for (const Vector& vector : vectors::all()) {
    if (vector.verdict != vectors::Verdict::accept || vector.large || vector.stretch != 0) continue;
    cases.push_back({vector.id, vector.reason, vector.needs, vector.source, false,
                     [&](Trial& trial) { return write_vector(vector, trial); }});
  }
  return cases;
}

}  // namespace perfref::conform
