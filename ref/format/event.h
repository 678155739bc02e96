// The events of a recording, and which one an id belongs to.
#pragma once

#include <deque>

#include "perfref/format/attr.h"

namespace perfref {

struct Event {
  Attr attr;
  std::vector<u64> ids;  // One for each descriptor that was opened.
  std::string name;      // Empty if the recording gives none.
  size_t index = 0;
  bool branch_counters = false;  // Set for a whole group if any of its members asks for them.

  // Where the id and the time lie, worked out once so that they can be read without decoding.
  struct Positions {
    std::optional<size_t> id;
    std::optional<size_t> time;
  };
  Positions in_sample;   // From the start of the body.
  Positions in_trailer;  // Back from the end of the trailer.
  size_t trailer_size = 0;
};

Event make_event(Attr attr, std::vector<u64> ids = {});

// Its own name, or else the one that perf would make up from its attr.
std::string display_name(const Event& event);

// The generic events that have names, such as "cpu-clock". The first name of each is the usual one.
struct NamedEvent {
  Name name;
  EventType type;
  u64 config;
};
std::span<const NamedEvent> named_events();

class EventTable {
 public:
  EventTable() = default;
  EventTable(const EventTable&) = delete;
  EventTable& operator=(const EventTable&) = delete;
  ~EventTable() = default;

  // These throw a Failure past a limit. An id stays with the first event that lists it.
  Event& add(Event event);
  void add_id(Event& event, u64 id);

  [[nodiscard]] const Event* find(u64 id) const { return slots_[slot_of(id)].event; }

  [[nodiscard]] size_t size() const { return events_.size(); }
  [[nodiscard]] bool empty() const { return events_.empty(); }
  [[nodiscard]] auto begin() const { return events_.begin(); }
  [[nodiscard]] auto end() const { return events_.end(); }
  [[nodiscard]] const Event* first() const { return first_; }
  [[nodiscard]] bool several() const { return several_; }
  Event& operator[](size_t index) { return events_[index]; }
  const Event& operator[](size_t index) const { return events_[index]; }

 private:
  // Every record looks up its id, so the table is open-addressed and at most half full.
  struct Slot {
    u64 id = 0;
    const Event* event = nullptr;
  };

  [[nodiscard]] size_t slot_of(u64 id) const {
    const size_t mask = slots_.size() - 1;
    auto slot = static_cast<size_t>((id ^ id >> 32) * 0x9e3779b97f4a7c15 >> 32) & mask;
    while (slots_[slot].event != nullptr && slots_[slot].id != id) slot = (slot + 1) & mask;
    return slot;
  }

  std::deque<Event> events_;  // A deque, so that an event stays where it is.
  const Event* first_ = nullptr;
  bool several_ = false;
  std::vector<Slot> slots_ = std::vector<Slot>(16);

  size_t ids_ = 0;
};

}  // namespace perfref
