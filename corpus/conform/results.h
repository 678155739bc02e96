// What a run of a suite found, and its JSON form.
#pragma once

#include <array>
#include <span>

#include "perfref/base/descriptor.h"
#include "perfref/base/result.h"

namespace perfref::conform {

enum class Outcome : u8 { pass, wrong_content, refused, accepted, unsupported, crashed, timed_out };

// As baselines and JSON spell them.
inline constexpr auto kOutcomeNames = std::to_array<std::string_view>(
    {"pass", "wrong-content", "refused", "accepted-broken", "unsupported", "crashed", "timed-out"});

inline std::string_view name_of(Outcome outcome) {
  return kOutcomeNames.at(static_cast<size_t>(outcome));
}
Outcome outcome_named(std::string_view name);  // Throws a Failure.

using Lines = std::vector<std::string>;

struct Judgement {
  Outcome outcome = Outcome::pass;
  Lines details;  // The differences, or what the implementation said.

  [[nodiscard]] bool failed() const {
    return outcome != Outcome::pass && outcome != Outcome::unsupported;
  }
};

struct CaseResult : Judgement {
  std::string id;
  double seconds = 0;
  bool known = false;  // The baseline expects this failure.

  // Only for a failure.
  std::string reason;
  std::string source;
  std::string reproduce;

  [[nodiscard]] std::string topic() const { return id.substr(0, id.find('/')); }
};

struct Results {
  std::string suite;
  std::string implementation;
  std::vector<CaseResult> cases;
  Lines stale;  // What is wrong with each stale entry of the baseline.

  [[nodiscard]] size_t count(Outcome outcome) const;
  [[nodiscard]] size_t failures() const;
  [[nodiscard]] size_t new_failures() const;

  // A run in which every case is unsupported has shown nothing, so it is not ok.
  [[nodiscard]] bool tested_nothing() const;
  [[nodiscard]] bool is_ok() const;
};

std::string as_json(const Results& results);
Results read_results(const Path& path);  // Throws a Failure.

}  // namespace perfref::conform
