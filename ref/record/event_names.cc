#include "perfref/record/event_names.h"

#include "perfref/base/result.h"

namespace perfref {
namespace {

struct Spelling {
  Name text;
  u64 number;
};

// Where one spelling starts another, the longer comes first.
// clang-format off
constexpr auto kCaches = std::to_array<Spelling>({
    {"L1-dcache", 0}, {"L1-data", 0}, {"L1-d", 0}, {"L1d", 0},
    {"L1-icache", 1}, {"L1-instruction", 1}, {"L1-i", 1}, {"L1i", 1},
    {"LLC", 2}, {"L2", 2}, {"dTLB", 3}, {"d-TLB", 3}, {"Data-TLB", 3},
    {"iTLB", 4}, {"i-TLB", 4}, {"Instruction-TLB", 4},
    {"branch", 5}, {"bpu", 5}, {"btb", 5}, {"bpc", 5}, {"node", 6}});
constexpr auto kOperations = std::to_array<Spelling>({
    {"load", 0}, {"loads", 0}, {"read", 0}, {"store", 1}, {"stores", 1}, {"write", 1},
    {"prefetch", 2}, {"prefetches", 2}, {"speculative-read", 2}, {"speculative-load", 2}});
constexpr auto kResults = std::to_array<Spelling>({
    {"refs", 0}, {"reference", 0}, {"ops", 0}, {"access", 0}, {"misses", 1}, {"miss", 1}});
// clang-format on

std::optional<u64> take_spelling(std::string_view& text, std::span<const Spelling> spellings) {
  for (const auto& [word, number] : spellings) {
    const std::string_view rest = text.substr(std::min(word.size(), text.size()));
    const bool word_ends = rest.empty() || (rest.size() > 1 && rest[0] == '-');
    if (!word_ends || !same_but_for_case(word, text.substr(0, word.size()))) continue;
    text = rest.substr(rest.empty() ? 0 : 1);
    return number;
  }
  return std::nullopt;
}

// CACHE[-OPERATION][-RESULT], such as "L1-dcache-load-misses".
std::optional<Attr> cache_attr(std::string_view name) {
  const std::optional<u64> cache = take_spelling(name, kCaches);
  const u64 operation = take_spelling(name, kOperations).value_or(0);
  const u64 result = take_spelling(name, kResults).value_or(0);
  if (!cache || !name.empty()) return std::nullopt;
  return Attr{.type = EventType::cache, .config = *cache | operation << 8 | result << 16};
}

// An event that the kernel knows by a number of its own, or a raw one such as "r1a8".
std::optional<Attr> generic_attr(std::string_view name) {
  for (const NamedEvent& known : named_events()) {
    if (known.name == name) return Attr{.type = known.type, .config = known.config};
  }
  if (const auto raw = name.starts_with('r') ? parse_number(name.substr(1), 16) : std::nullopt) {
    return Attr{.type = EventType::raw, .config = *raw};
  }
  return cache_attr(name);
}

u64 number_of(const Term& term) {
  if (const std::optional<u64> number = term.value ? parse_number(*term.value) : 1) return *number;
  if (term.value == "?") fail(kUsageError, "the event needs a value for its term " + term.name);
  fail(kUsageError, formatted("the term {} needs a number, not {}", term.name, quote(*term.value)));
}

bool apply_common(EventRequest& event, const Term& term) {
  if (u64* field = config_field(event.attr, term.name)) {
    *field = number_of(term);
  } else if (term.name == "name" && !term.value.value_or("").empty()) {
    event.title = *term.value;
  } else if (term.name == "period" || term.name == "freq") {
    event.attr.sample_period = number_of(term);
    event.attr.flags &= ~attr_flag("freq");
    if (term.name == "freq") event.attr.flags |= attr_flag("freq");
    event.has_own_rate = true;
  } else {
    return false;
  }
  return true;
}

[[noreturn]] void fail_term(const Term& term, std::vector<std::string> others) {
  others.insert(others.end(), {"name", "period", "freq", "config", "config1", "config2"});
  fail(kUsageError, "unknown term " + quote(term.name),
       formatted("This event takes {}.", joined(others, ", ")));
}

// The generic event or the terms that a name stands for give way to the terms that were typed.
EventRequest on_pmu(const Pmu& pmu, bool hybrid, const Terms& typed) {
  EventRequest event{.attr = {.type = EventType{pmu.type}}, .cpus = pmu.cpus};
  Terms terms;
  Terms overrides;
  for (const Term& term : typed) {
    const std::optional<Attr> generic = term.value ? std::nullopt : generic_attr(term.name);
    if (generic && generic->type == EventType::raw) {
      event.attr.config = generic->config;
    } else if (generic && generic->type != EventType::software && pmu.is_core) {
      event.attr = *generic;
      if (hybrid) event.attr.config |= u64{pmu.type} << 32;
    } else if (const std::string named = pmu.terms_of(term.name); !term.value && !named.empty()) {
      terms = parse_terms(named);
    } else {
      overrides.push_back(term);
    }
  }
  for (const Term& term : overrides) {
    std::erase_if(terms, [&](const Term& earlier) { return earlier.name == term.name; });
    terms.push_back(term);
  }
  for (const Term& term : terms) {
    if (apply_common(event, term) || pmu.set_term(event.attr, term.name, number_of(term))) continue;
    std::vector<std::string> names = pmu.names_in("format");
    std::ranges::copy(pmu.names_in("events"), std::back_inserter(names));
    fail_term(term, names);
  }
  return event;
}

}  // namespace

Terms parse_terms(std::string_view text) {
  Terms terms;
  while (!trimmed(text).empty()) {
    const std::string_view name = trimmed(text.substr(0, text.find_first_of("=,")));
    if (name.empty() || name.find_first_not_of(kNameLetters) != std::string_view::npos) {
      fail(kUsageError, quote(name) + " is not the name of a term");
    }
    Term& term = terms.emplace_back(Term{std::string(name)});
    text = trimmed(trimmed(text).substr(name.size()));
    if (!text.starts_with('=')) {
      take_until(text, ',');
    } else if (text = trimmed(text.substr(1)); text.starts_with('\'')) {
      text.remove_prefix(1);
      term.value = take_until(text, '\'');
      take_until(text, ',');
    } else {
      term.value = trimmed(take_until(text, ','));
    }
  }
  return terms;
}

void apply_terms(EventRequest& event, const Terms& terms) {
  for (const Term& term : terms) {
    if (!apply_common(event, term)) fail_term(term, {});
  }
}

std::vector<EventRequest> EventSources::find(const std::string& name,
                                             const std::optional<Terms>& terms) const {
  const auto named = std::ranges::find(pmus, name, &Pmu::name);
  if (named != pmus.end() && terms) return {on_pmu(*named, is_hybrid(), *terms)};

  const std::optional<Attr> generic = generic_attr(name);
  const bool needs_no_pmu = generic && (generic->type == EventType::software ||
                                        std::ranges::none_of(pmus, &Pmu::is_core));
  if (needs_no_pmu) {
    EventRequest event{.attr = *generic};
    apply_terms(event, terms.value_or(Terms()));
    return {event};
  }

  Terms all = terms.value_or(Terms());
  all.insert(all.begin(), {name});
  std::vector<const Pmu*> counting;
  for (const Pmu& pmu : pmus) {
    if (generic ? pmu.is_core : !pmu.terms_of(name).empty()) counting.push_back(&pmu);
  }
  std::vector<EventRequest> events;
  for (const Pmu* pmu : counting) {
    EventRequest& event = events.emplace_back(on_pmu(*pmu, is_hybrid(), all));
    if (counting.size() > 1 && event.title.empty()) event.title = pmu->name + "/" + name + "/";
  }
  return events;
}

std::string EventSources::known_names() const {
  std::string text = "The events are ";
  for (const NamedEvent& known : named_events()) text.append(known.name).append(", ");
  text +=
      "those of caches such as L1-dcache-load-misses, raw ones such as r1a8, "
      "mem:ADDRESS[/LENGTH][:rwx], tracepoints such as sched:sched_switch, and PMU/TERMS/ for";
  for (const Pmu& pmu : pmus) text += " " + printable(pmu.name);
  return text + ".";
}

}  // namespace perfref
