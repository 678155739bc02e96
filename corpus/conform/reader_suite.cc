// Gives a reader each vector.
#include <format>

#include "corpus/conform/comparison.h"
#include "corpus/conform/suite.h"

namespace perfref::conform {
namespace {

using vectors::Vector;
using vectors::Verdict;

Judgement read_vector(const Vector& vector, Trial& trial) {
  const Path file = trial.fresh_path(vector.id, ".data");
  must(write(vector, file));
  std::optional<vectors::Content> content = expected_content(vector);
  if (content && vector.large) content->records.reset();
  Judgement reading = judge_reading(trial, file, content, vector.large);
  if (reading.outcome == Outcome::refused && vector.verdict != Verdict::accept) return {};
  if (reading.outcome == Outcome::pass && vector.verdict == Verdict::reject) {
    return {Outcome::accepted,
            {std::format("exit status 0. `perfref explain {}` says what is broken", vector.rule)}};
  }
  return reading;
}

}  // namespace

Judgement judge_reading(Trial& trial, const Path& file,
                        const std::optional<vectors::Content>& content, bool large) {
  constexpr double kPatienceWithLarge = 15;
  const bool only_counts = content && !content->records;
  harness::Launch launch = trial.adapter.to_read(file, only_counts || large);
  if (large) launch.caps.time *= kPatienceWithLarge;
  const harness::Outcome run = harness::run(trial.noted(launch));
  if (!run.succeeded() || !content) return judge_ending(run);
  if (run.output_cut) {
    return {large ? Outcome::unsupported : Outcome::wrong_content,
            {std::format("it printed more than {} MiB", launch.caps.output / kMiB)}};
  }
  Lines differences = compare_content(*content, run.out, trial.adapter.promise());
  return {differences.empty() ? Outcome::pass : Outcome::wrong_content, std::move(differences)};
}

std::vector<Case> reader_cases() {
  std::vector<Case> cases;
  for (const Vector& vector : vectors::all()) {
    const char* verdict = vector.verdict == Verdict::accept   ? "Must be accepted"
                          : vector.verdict == Verdict::reject ? "Must be refused"
                                                              : "May be refused";
    cases.push_back({vector.id, std::format("{}. {}", verdict, vector.reason), vector.needs,
                     vector.source, vector.large,
                     [&](Trial& trial) { return read_vector(vector, trial); }});
  }
  return cases;
}

}  // namespace perfref::conform
