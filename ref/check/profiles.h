// Reader profiles: what each release of `perf report` does with a recording. They are one table,
// in profile_table.cc, that gives each reader's reaction to the validator's findings.
#pragma once

#include "perfref/check/report.h"

namespace perfref {

enum class Reaction : u8 {
  reads,     // It gets every record that is there.
  misreads,  // It gets to the end, but skips or loses records.
  may_fail,  // It trusts bytes that are wrong for it, so what happens depends on their values.
  refuses,   // It gives up, crashes or hangs.
};

std::string_view reaction_name(Reaction reaction);

// What one reader or several do to a recording, such as "refuses" or "may fail on".
std::string_view reaction_verb(Reaction reaction, bool plural = false);

struct Profile {
  std::string_view name;  // Such as "perf-6.1".
  size_t column = 0;      // Of the table.

  // What it knows. It refuses a longer attr in a file, and ignores EVENT_DESC at any other bit.
  u32 largest_attr = 0;
  u64 attr_flags = 0;
  u64 branch_bits = 0;
  u32 aux_actions = 0;
  u64 last_feature = 0;

  [[nodiscard]] std::string_view version() const { return name.substr(name.find('-') + 1); }
  [[nodiscard]] std::string title() const { return "perf " + std::string(version()); }

  // To a finding of this rule and kind, in a recording that has these traits.
  [[nodiscard]] Reaction reaction(Rule rule, u64 kind, Traits traits = 0,
                                  std::string_view field = {}) const;
  [[nodiscard]] bool reads(Rule rule, u64 kind = 0, Traits traits = 0) const {
    return reaction(rule, kind, traits) == Reaction::reads;
  }
};

// The oldest first.
std::span<const Profile> profiles();

// Throws a Failure that lists the names, if there is no such profile.
const Profile& require_profile(std::string_view name);

struct Forecast {
  Reaction reaction = Reaction::reads;
  std::vector<Report::Entry> obstacles;  // The worst and most basic first, each with its effect.
};

Forecast forecast(const Report& report, const Profile& reader);

// Makes an error of whatever the reader would refuse or misread.
void hold_to(const Profile& reader, Report& report);

}  // namespace perfref
