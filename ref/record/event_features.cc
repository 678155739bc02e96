#include "perfref/record/event_features.h"

#include <ctime>

namespace perfref {
namespace {

EventDesc names_of(const std::vector<Event>& events) {
  EventDesc description{.attr_size = events.front().attr.size};
  for (const Event& event : events) {
    description.events.push_back({.attr = event.attr, .name = event.name, .ids = event.ids});
  }
  return description;
}

ListFeature<Group> groups_of(const std::vector<EventRequest>& events) {
  ListFeature<Group> groups;
  for (u32 index = 0; index < events.size(); ++index) {
    if (!events[index].is_member) continue;
    if (!events[index - 1].is_member) {
      groups.entries.push_back({.leader = index - 1, .members = 1});
      if (!events[index].group_name.empty()) groups.entries.back().name = events[index].group_name;
    }
    ++groups.entries.back().members;
  }
  return groups;
}

u64 nanoseconds(int (*ask)(clockid_t, timespec*), clockid_t clock) {
  timespec time{};
  if (ask(clock, &time) != 0) fail_system("read the clock");
  return static_cast<u64>(time.tv_sec) * 1'000'000'000 + static_cast<u64>(time.tv_nsec);
}

}  // namespace

std::vector<Feature> event_features(const EventSet& events, const RecordOptions& options,
                                    const Path& tracefs) {
  std::vector<Feature> features = {{FeatureId::event_desc, names_of(events.events())}};
  if (ListFeature<Group> groups = groups_of(events.plan().events); !groups.entries.empty()) {
    features.push_back({FeatureId::group_desc, std::move(groups)});
  }
  std::vector<Tracepoint> tracepoints;
  for (const EventRequest& event : events.plan().events) {
    if (event.tracepoint) tracepoints.push_back(*event.tracepoint);
  }
  if (!tracepoints.empty()) {
    features.push_back({FeatureId::tracing_data, tracing_data(tracefs, tracepoints)});
  }
  if (options.branch_sample_type != 0) features.push_back({FeatureId::branch_stack});
  if (const std::optional<i32> clock = options.clock) {
    features.push_back({FeatureId::clockid, NumberFeature<u64>{nanoseconds(clock_getres, *clock)}});
    features.push_back(
        {FeatureId::clock_data, ClockData{.clockid = static_cast<u32>(*clock),
                                          .wall_ns = nanoseconds(clock_gettime, CLOCK_REALTIME),
                                          .clock_ns = nanoseconds(clock_gettime, *clock)}});
  }
  return features;
}

}  // namespace perfref
