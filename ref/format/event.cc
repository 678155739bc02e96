#include "perfref/format/event.h"

#include "perfref/format/encoder.h"
#include "perfref/format/sample.h"

namespace perfref {
namespace {

// Asks the layout itself, so that the order of fields is stated nowhere else.
template <class Layout>
Event::Positions positions_in(const Event& event) {
  const auto position_of = [&](const char* field) -> std::optional<size_t> {
    Trace trace(field);
    encode(Layout(), {.event = &event}, &trace);
    return trace.found ? std::optional(trace.found->position) : std::nullopt;
  };
  return {.id = position_of(event.attr.samples(sample_bit("IDENTIFIER")) ? "identifier" : "id"),
          .time = position_of("time")};
}

constexpr auto kNamedEvents = std::to_array<NamedEvent>({
    {"cycles", EventType::hardware, 0},
    {"cpu-cycles", EventType::hardware, 0},
    {"instructions", EventType::hardware, 1},
    {"cache-references", EventType::hardware, 2},
    {"cache-misses", EventType::hardware, 3},
    {"branches", EventType::hardware, 4},
    {"branch-instructions", EventType::hardware, 4},
    {"branch-misses", EventType::hardware, 5},
    {"bus-cycles", EventType::hardware, 6},
    {"stalled-cycles-frontend", EventType::hardware, 7},
    {"idle-cycles-frontend", EventType::hardware, 7},
    {"stalled-cycles-backend", EventType::hardware, 8},
    {"idle-cycles-backend", EventType::hardware, 8},
    {"ref-cycles", EventType::hardware, 9},
    {"cpu-clock", EventType::software, 0},
    {"task-clock", EventType::software, 1},
    {"page-faults", EventType::software, 2},
    {"faults", EventType::software, 2},
    {"context-switches", EventType::software, 3},
    {"cs", EventType::software, 3},
    {"cpu-migrations", EventType::software, 4},
    {"migrations", EventType::software, 4},
    {"minor-faults", EventType::software, 5},
    {"major-faults", EventType::software, 6},
    {"alignment-faults", EventType::software, 7},
    {"emulation-faults", EventType::software, 8},
    {"dummy", EventType::software, 9},
    {"bpf-output", EventType::software, 10},
    {"cgroup-switches", EventType::software, 11},
});

}  // namespace

std::span<const NamedEvent> named_events() { return kNamedEvents; }

Event make_event(Attr attr, std::vector<u64> ids) {
  Event event{.attr = std::move(attr), .ids = std::move(ids)};
  event.branch_counters = (event.attr.branch_sample_type & branch_bit("COUNTERS")) != 0;
  event.in_sample = positions_in<Sample>(event);
  if (event.attr.has(attr_flag("sample_id_all"))) {
    event.trailer_size = encode(SampleId(), {.event = &event}).size();
    const auto [id, time] = positions_in<SampleId>(event);
    if (id) event.in_trailer.id = event.trailer_size - *id;
    if (time) event.in_trailer.time = event.trailer_size - *time;
  }
  return event;
}

std::string display_name(const Event& event) {
  if (!event.name.empty()) return event.name;
  for (const NamedEvent& known : kNamedEvents) {
    if (known.type == event.attr.type && known.config == event.attr.config) {
      return std::string(known.name);
    }
  }
  return formatted("type {}, config {:#x}", static_cast<u32>(event.attr.type), event.attr.config);
}

Event& EventTable::add(Event event) {
  if (events_.size() == limits::kEvents) {
    fail("limit.exceeded"_rule, formatted("there are more than {} events", limits::kEvents));
  }
  const std::vector<u64> ids = std::exchange(event.ids, {});
  event.index = events_.size();
  Event& added = events_.emplace_back(std::move(event));
  first_ = &events_.front();
  several_ = events_.size() > 1;
  for (const u64 id : ids) add_id(added, id);
  return added;
}

void EventTable::add_id(Event& event, u64 id) {
  if (++ids_ > limits::kIds) {
    fail("limit.exceeded"_rule, formatted("there are more than {} event ids", limits::kIds));
  }
  if (2 * ids_ > slots_.size()) {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (slot.event != nullptr) slots_[slot_of(slot.id)] = slot;
    }
  }
  event.ids.push_back(id);
  if (Slot& slot = slots_[slot_of(id)]; slot.event == nullptr) slot = {id, &event};
}

}  // namespace perfref
