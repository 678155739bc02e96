#include "perfref/record/event_syntax.h"

#include "perfref/base/result.h"
#include "perfref/record/text.h"

namespace perfref {
namespace {

constexpr u32 kWatchReads = 1;
constexpr u32 kWatchWrites = 2;
constexpr u32 kWatchExecution = 4;

bool made_of(std::string_view text, std::string_view letters) {
  return !text.empty() && text.find_first_not_of(letters) == std::string_view::npos;
}

bool has(std::string_view text, char letter) { return text.find(letter) != std::string_view::npos; }

[[noreturn]] void fail_unknown(std::string_view event) {
  std::string remedy = "Tracepoints, groups and PMU syntax are not supported. The events are ";
  for (const NamedEvent& known : named_events()) remedy.append(known.name).append(", ");
  fail(kUsageError, "unknown event " + quote(event),
       remedy + "and mem:ADDRESS[/LENGTH][:rwx], each with an optional :u or :k.");
}

// Takes ADDRESS[/LENGTH][:ACCESS] off the text.
std::optional<Attr> take_breakpoint(std::string_view& text) {
  std::string_view place = take_until(text, ':');
  const bool has_access = made_of(text.substr(0, text.find(':')), "rwx");
  const std::string_view access = has_access ? take_until(text, ':') : "rw";
  const u64 usual_length = has(access, 'x') ? sizeof(long) : 4;
  const std::optional<u64> address = parse_number(take_until(place, '/'));
  const std::optional<u64> length = place.empty() ? usual_length : parse_number(place);
  if (!address || !length) return std::nullopt;
  return Attr{.type = EventType::breakpoint,
              .sample_period = 1,
              .bp_type = (has(access, 'r') ? kWatchReads : 0) |
                         (has(access, 'w') ? kWatchWrites : 0) |
                         (has(access, 'x') ? kWatchExecution : 0),
              .config1 = *address,
              .config2 = *length};
}

std::optional<Attr> named_attr(std::string_view name) {
  for (const NamedEvent& known : named_events()) {
    if (known.name == name) return Attr{.type = known.type, .config = known.config};
  }
  return std::nullopt;
}

// To name a privilege level is to exclude those that are not named.
u64 exclusions(std::string_view levels) {
  return (has(levels, 'u') ? 0 : attr_flag("exclude_user")) |
         (has(levels, 'k') ? 0 : attr_flag("exclude_kernel")) |
         (has(levels, 'h') ? 0 : attr_flag("exclude_hv"));
}

Event parse_event(std::string_view text) {
  std::string_view rest = text;
  const std::string_view name = take_until(rest, ':');
  std::optional<Attr> attr = name == "mem" ? take_breakpoint(rest) : named_attr(name);
  if (!attr || !(rest.empty() || made_of(rest, "ukh"))) fail_unknown(text);
  if (!rest.empty()) attr->flags = exclusions(rest);
  return {.attr = std::move(*attr), .name = std::string(text)};
}

}  // namespace

std::vector<Event> parse_events(std::string_view list) {
  std::vector<Event> events;
  do {
    events.push_back(parse_event(trimmed(take_until(list, ','))));
  } while (!list.empty());
  return events;
}

}  // namespace perfref
