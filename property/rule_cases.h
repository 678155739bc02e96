// For each rule of the validator, inputs that break it, each with a near twin that does not.
#pragma once

#include "witness.h"

namespace witness {

// A file, or else the files of a directory.
struct Specimen {
  using Files = std::map<std::string, std::string>;

  // NOLINTBEGIN(google-explicit-constructor): they keep the tables short.
  Specimen(std::string file) : bytes(std::move(file)) {}
  Specimen(const Recording& recording) : bytes(recording.file()) {}
  Specimen(Files files) : directory(std::move(files)) {}
  // NOLINTEND(google-explicit-constructor)

  std::string bytes;
  Files directory;
};

// The trigger gives the rule's finding and no other, and the twin gives none at all, apart from the
// notes and warnings in `background`, which both may give.
struct RuleCase {
  std::string rule;
  Specimen trigger;
  Specimen twin;
  std::vector<std::string> background = {};
};

using RuleCases = std::vector<RuleCase>;

RuleCases container_cases();
RuleCases event_cases();
RuleCases feature_cases();
RuleCases framing_cases();
RuleCases compression_cases();
RuleCases record_cases();
RuleCases meaning_cases();

// A case whose two inputs differ in the one argument of `make`.
template <class T = uint64_t>
RuleCase vary(std::string rule, auto make, const std::type_identity_t<T>& bad,
              const std::type_identity_t<T>& good, std::vector<std::string> background = {}) {
  return {std::move(rule), make(bad), make(good), std::move(background)};
}

// The default event's trailer.
inline Wire trailer(uint64_t time = 0) { return Wire().u32(7).u32(7).u64(time); }

// A sample of the default event that needs no mapping.
inline Wire kernel_sample(uint64_t time = 10) {
  return Wire().u64(0xffffffff81000000).u32(7).u32(7).u64(time).record(9, 1);
}

// These have no findings. The first has a sample, and the second only a FINISHED_INIT.
inline Recording sound() { return Recording().event({}).add(kernel_sample()); }
inline Recording declaring(const Event& event, Order order = Order::little) {
  return Recording(order).event(event).add(Wire(order).record(82));
}

}  // namespace witness
