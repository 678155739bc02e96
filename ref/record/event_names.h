// What the names and terms of an event stand for on this machine.
#pragma once

#include "perfref/record/event_request.h"
#include "perfref/record/pmu.h"

namespace perfref {

// One of the terms between slashes, such as "umask=0x1" or "edge".
struct Term {
  std::string name;
  std::optional<std::string> value;
};
using Terms = std::vector<Term>;

// All of this throws a Failure.
Terms parse_terms(std::string_view text);

// Applies terms that need no PMU: the name, the rate and the config fields.
void apply_terms(EventRequest& event, const Terms& terms);

// What a machine can count. Tests make up their own.
struct EventSources {
  std::vector<Pmu> pmus = pmus_in(kPmuDirectory);
  Path tracefs = tracefs_directory();

  // For NAME or NAME/TERMS/, where the name is an event's or a PMU's. There is one event for each
  // PMU that counts it, and none if the name is unknown. Their titles are set only if they must
  // differ from what was typed.
  [[nodiscard]] std::vector<EventRequest> find(const std::string& name,
                                               const std::optional<Terms>& terms) const;

  [[nodiscard]] bool is_hybrid() const { return std::ranges::count(pmus, true, &Pmu::is_core) > 1; }

  // For whoever has typed an unknown name.
  [[nodiscard]] std::string known_names() const;
};

}  // namespace perfref
