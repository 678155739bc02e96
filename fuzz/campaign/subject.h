// A program under test: it is given a file, and may show a symptom.
#pragma once

#include <mutex>

#include "fuzz/campaign/diagnosis.h"
#include "fuzz/campaign/symptom.h"

namespace perfref::fuzz {

using generator::Files;
using harness::Seconds;

// The first group of a regular expression in the first line that matches, or else all of the match.
using Pattern = std::function<std::optional<std::string>(std::string_view text)>;
Pattern compile_pattern(const std::string& expression);

struct SubjectOptions {
  harness::Launch launch;  // With `{}` for the file.

  // False for a fuzz target, which judges itself, and whose input may be anything.
  bool takes_recordings = true;

  bool counts = true;  // Without a pattern, output that is one whole number is the sample count.
  Pattern count;
  enum class Refusals : u8 { allowed, of_valid_files_fail, all_fail } refusals = Refusals::allowed;
  Pattern failure;  // If there is one, the program fails just when its output matches.
};

struct Trial {
  harness::Outcome outcome;
  std::optional<Symptom> symptom;
  bool counted = false;  // A count was printed, and held against the right one.
  bool hurried = false;  // It was stopped before its cap, since it took far longer than usual.
};

// Threads may share one.
class Subject {
 public:
  Subject(std::string its_name, SubjectOptions options)
      : name(std::move(its_name)), options_(std::move(options)) {}

  // Nothing, if the subject does not take recordings.
  [[nodiscard]] std::optional<Diagnosis> diagnose(const Files& input) const;

  enum class Pace : u8 { hurried, patient };
  Trial run(const Files& input, const std::optional<Diagnosis>& diagnosis, Pace pace);

  // Where the program spins on an input that makes it hang. Empty if that cannot be told.
  std::string loop_of(const Files& input);

  // A smaller input with the same symptom, and with no flaw that this one lacks. It ends early
  // after the given time, or on a request to stop.
  Files reduce(const Files& input, const Symptom& symptom, Seconds time);

  // For bash.
  [[nodiscard]] std::string command_for(const Path& file) const;

  const std::string name;

 private:
  Seconds hurried_time();
  harness::Outcome launch(const harness::Launch& launch, Pace pace);
  void judge(Trial& trial, const std::optional<Diagnosis>& diagnosis) const;

  SubjectOptions options_;
  std::mutex mutex_;
  std::optional<Seconds> usual_;  // The longest of the recent runs that ended by themselves.
};

// Appears whole or not at all.
void save(const Files& files, const Path& path);

}  // namespace perfref::fuzz
