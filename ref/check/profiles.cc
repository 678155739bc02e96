#include "perfref/check/profiles.h"

#include "perfref/base/result.h"

namespace perfref {
namespace {

struct Wording {
  std::string_view name;
  std::string_view singular;
  std::string_view plural;
};

constexpr auto kWordings = std::to_array<Wording>({{"reads", "reads", "read"},
                                                   {"misreads", "misreads", "misread"},
                                                   {"may-fail", "may fail on", "may fail on"},
                                                   {"refuses", "refuses", "refuse"}});

}  // namespace

std::string_view reaction_name(Reaction reaction) {
  return kWordings.at(static_cast<size_t>(reaction)).name;
}

std::string_view reaction_verb(Reaction reaction, bool plural) {
  const Wording& wording = kWordings.at(static_cast<size_t>(reaction));
  return plural ? wording.plural : wording.singular;
}

const Profile& require_profile(std::string_view name) {
  std::string names;
  for (const Profile& profile : profiles()) {
    if (profile.name == name) return profile;
    names += (names.empty() ? "" : ", ") + std::string(profile.name);
  }
  fail(kUsageError, "there is no profile of a reader " + quote(name), "There are " + names + ".");
}

Forecast forecast(const Report& report, const Profile& reader) {
  Forecast result;
  for (const Reaction reaction : {Reaction::refuses, Reaction::may_fail, Reaction::misreads}) {
    for (const auto* list : {&report.entries, &report.withheld}) {
      for (const Report::Entry& entry : *list) {
        const Finding& finding = entry.finding;
        if (reader.reaction(finding.rule, entry.kind, report.traits, finding.field) != reaction) {
          continue;
        }
        result.reaction = std::max(result.reaction, reaction);
        result.obstacles.push_back(entry);
        result.obstacles.back().effects = {
            formatted("{} {} the recording.", reader.title(), reaction_verb(reaction))};
      }
    }
  }
  return result;
}

void hold_to(const Profile& reader, Report& report) {
  for (Report::Entry& obstacle : forecast(report, reader).obstacles) {
    const auto shown = std::ranges::find_if(report.entries, [&](const Report::Entry& entry) {
      return entry.finding.rule == obstacle.finding.rule && entry.kind == obstacle.kind;
    });
    obstacle.severity = Severity::error;
    if (shown == report.entries.end()) {
      // An echo stays unsaid once its cause is an error.
      if (is_about_readers(obstacle.finding.rule) || report.count(Severity::error) == 0) {
        report.entries.push_back(std::move(obstacle));
      }
    } else if (std::ranges::count(shown->effects, obstacle.effects.front()) == 0) {
      shown->severity = Severity::error;
      shown->effects.push_back(obstacle.effects.front());
    }
  }
  report.sort();
}

}  // namespace perfref
