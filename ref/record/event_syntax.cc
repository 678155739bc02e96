#include "perfref/record/event_syntax.h"

#include "perfref/base/limits.h"
#include "perfref/base/result.h"

namespace perfref {
namespace {

using Events = std::vector<EventRequest>;

constexpr std::string_view kModifiers = "ukhGHIpPSDe";
constexpr u32 kWatchReads = 1;
constexpr u32 kWatchWrites = 2;
constexpr u32 kWatchExecution = 4;

bool made_of(std::string_view text, std::string_view letters) {
  return !text.empty() && text.find_first_not_of(letters) == std::string_view::npos;
}

bool has(std::string_view text, char letter) { return text.contains(letter); }

// To name a privilege level, or one of guest and host, is to exclude those that are not named.
u64 exclusions(std::string_view letters) {
  const auto unless = [&](char letter, u64 flag) { return has(letters, letter) ? 0 : flag; };
  u64 flags = has(letters, 'I') ? attr_flag("exclude_idle") : 0;
  if (letters.find_first_of("ukh") != std::string_view::npos) {
    flags |= unless('u', attr_flag("exclude_user")) | unless('k', attr_flag("exclude_kernel")) |
             unless('h', attr_flag("exclude_hv"));
  }
  if (letters.find_first_of("GH") != std::string_view::npos) {
    flags |= unless('G', attr_flag("exclude_guest")) | unless('H', attr_flag("exclude_host"));
  }
  return flags;
}

void apply_modifiers(EventRequest& event, std::string_view letters) {
  constexpr u64 kMostPrecise = 3;
  const auto precise = static_cast<u64>(std::ranges::count(letters, 'p'));
  if (precise > kMostPrecise) fail(kUsageError, "the highest precise level is :ppp");
  event.most_precise = has(letters, 'P');
  Attr& attr = event.attr;
  attr.flags |= exclusions(letters);
  attr.flags |= (event.most_precise ? kMostPrecise : precise) * attr_flag("precise_ip");
  if (has(letters, 'S')) attr.sample_type |= sample_bit("READ");
  // The kernel schedules a group as one, by its leader's flags.
  if (has(letters, 'D') && !event.is_member) attr.flags |= attr_flag("pinned");
  if (has(letters, 'e') && !event.is_member) attr.flags |= attr_flag("exclusive");
}

// A group counts on one CPU, so on a hybrid machine each kind of core gets a group of its own.
Events grouped_by_cpus(const Events& members, const std::string& name) {
  std::vector<CpuList> kinds;
  for (const EventRequest& member : members) {
    if (!member.cpus.empty() && std::ranges::count(kinds, member.cpus) == 0) {
      kinds.push_back(member.cpus);
    }
  }
  if (kinds.empty()) kinds.emplace_back();
  Events groups;
  for (const CpuList& cpus : kinds) {
    const size_t leader = groups.size();
    for (EventRequest member : members) {
      if (!member.cpus.empty() && member.cpus != cpus) continue;
      member.cpus = cpus;
      member.is_member = groups.size() != leader;
      member.group_name = name;
      groups.push_back(std::move(member));
    }
  }
  return groups;
}

class EventParser {
 public:
  EventParser(std::string_view list, const EventSources& sources)
      : list_(list), rest_(list), sources_(sources) {}

  Events parse_list() {
    Events events = parse_several([&] { return parse_item(); });
    if (!rest_.empty()) expected("a comma");
    return events;
  }

 private:
  [[noreturn]] void expected(std::string_view what) const {
    fail(kUsageError, formatted("expected {} at {} of the events {}", what,
                                rest_.empty() ? "the end" : quote(rest_), quote(list_)));
  }

  bool take(char sign) {
    const bool is_next = rest_.starts_with(sign);
    if (is_next) rest_.remove_prefix(1);
    return is_next;
  }

  [[nodiscard]] static std::string_view word_in(std::string_view text) {
    static const std::string letters = std::string(kNameLetters) + "*?[]";
    return text.substr(0, text.find_first_not_of(letters));
  }

  std::string take_word() {
    const std::string_view word = word_in(rest_);
    rest_.remove_prefix(word.size());
    return std::string(word);
  }

  [[nodiscard]] std::string_view word_after(char sign) const {
    return rest_.starts_with(sign) ? word_in(rest_.substr(1)) : "";
  }

  u64 take_number(std::string_view what) {
    const std::optional<u64> number = parse_number(word_in(rest_));
    if (!number) expected(what);
    take_word();
    return *number;
  }

  std::string take_modifiers(bool colon_is_optional) {
    if ((!take(':') && !colon_is_optional) || word_in(rest_).empty()) return {};
    if (!made_of(word_in(rest_), kModifiers)) expected(formatted("some of {}", kModifiers));
    return take_word();
  }

  std::optional<Terms> take_terms() {
    if (!take('/')) return std::nullopt;
    size_t end = 0;
    for (bool quoted = false; end < rest_.size() && (quoted || rest_[end] != '/'); ++end) {
      quoted ^= rest_[end] == '\'';
    }
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(end);
    if (!take('/')) expected("a closing slash");
    return parse_terms(text);
  }

  Events parse_several(const std::function<Events()>& parse_one) {
    Events events;
    do {
      rest_ = trimmed(rest_);
      // A script that joins names often leaves a comma after the last.
      if (rest_.empty() && !events.empty()) break;
      std::ranges::move(parse_one(), std::back_inserter(events));
      if (events.size() > limits::kEvents) {
        fail(kUsageError, formatted("there are more than {} events", limits::kEvents));
      }
      rest_ = trimmed(rest_);
    } while (take(','));
    return events;
  }

  Events parse_item() {
    Events events;
    std::string shared;
    if (rest_.substr(word_in(rest_).size()).starts_with('{')) {
      const std::string name = take_word();
      take('{');
      events = grouped_by_cpus(parse_several([&] { return parse_event(); }), name);
      if (!take('}')) expected("a closing brace");
      shared = take_modifiers(false);
    } else {
      events = parse_event();
    }
    for (EventRequest& event : events) apply_modifiers(event, event.modifiers + shared);
    return events;
  }

  Events parse_event() {
    const std::string_view start = rest_;
    const std::string name = take_word();
    if (name.empty()) expected("an event");
    Events events;
    if (name == "mem" && take(':')) {
      events.push_back({take_breakpoint()});
    } else if (is_system(name)) {
      take(':');
      events = tracepoints(name, take_word());
    }
    const std::optional<Terms> terms = take_terms();
    for (EventRequest& event : events) apply_terms(event, terms.value_or(Terms()));
    if (events.empty()) events = sources_.find(name, terms);
    if (events.empty()) fail(kUsageError, "unknown event " + quote(name), sources_.known_names());

    const std::string_view typed =
        start.substr(0, static_cast<size_t>(rest_.data() - start.data()));
    const std::string modifiers = take_modifiers(terms.has_value());
    for (EventRequest& event : events) {
      if (event.title.empty()) event.title = typed;
      event.modifiers = modifiers;
    }
    return events;
  }

  // Whether a tracepoint's name follows the colon, and not modifiers.
  [[nodiscard]] bool is_system(const std::string& name) const {
    const std::string_view next = word_after(':');
    std::error_code unreadable;
    return !next.empty() && sources_.find(name, {}).empty() &&
           (!made_of(next, kModifiers) || exists(sources_.tracefs / "events" / name, unreadable));
  }

  Attr take_breakpoint() {
    Attr attr{.type = EventType::breakpoint, .sample_period = 1};
    attr.config1 = take_number("an address");
    const std::optional<u64> length = parse_number(word_after('/'));
    if (length && take('/')) take_word();
    const std::string access = made_of(word_after(':'), "rwx") && take(':') ? take_word() : "rw";
    attr.config2 = length.value_or(has(access, 'x') ? sizeof(long) : 4);
    attr.bp_type = (has(access, 'r') ? kWatchReads : 0) | (has(access, 'w') ? kWatchWrites : 0) |
                   (has(access, 'x') ? kWatchExecution : 0);
    return attr;
  }

  [[nodiscard]] Events tracepoints(const std::string& system, const std::string& name) const {
    Events events;
    for (const Tracepoint& found : find_tracepoints(sources_.tracefs, system, name)) {
      events.push_back({.attr = {.type = EventType::tracepoint,
                                 .config = found.id,
                                 .sample_period = 1,
                                 .sample_type = sample_bit("RAW") | sample_bit("CPU")},
                        .title = found.system + ":" + found.name,
                        .tracepoint = found});
    }
    return events;
  }

  std::string_view list_;
  std::string_view rest_;
  const EventSources& sources_;
};

}  // namespace

std::vector<EventRequest> parse_events(std::string_view list, const EventSources& sources) {
  return EventParser(list, sources).parse_list();
}

}  // namespace perfref
