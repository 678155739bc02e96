#include <chrono>
#include <print>

#include "bench.h"
#include "perfref/record/event_set.h"

namespace perfref::bench {
namespace {

constexpr size_t kDescriptors = 8000;
constexpr size_t kRuns = 9;

double microseconds_for(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
      .count();
}

std::vector<Descriptor> open_plainly(const EventPlan& plan) {
  std::vector<Descriptor> descriptors;
  for (const EventRequest& event : plan.events) {
    for (const int cpu : event.cpus) {
      if (!descriptors.emplace_back(open_event(event.attr, EventSet::kEveryTask, cpu))) {
        fail_system("open an event");
      }
    }
  }
  return descriptors;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

}  // namespace

void compare_closing() {
  const size_t cpus = online_cpus().size();
  const RecordOptions options{.events = std::vector<std::string>(kDescriptors / cpus - 1, "dummy")};
  const EventPlan plan = plan_events(options);
  // Closing the last event of a kind patches kernel text, which is not what is measured here.
  const std::vector<Descriptor> others = open_plainly(plan_events({.events = {"dummy"}}));
  std::vector<double> ours;
  std::vector<double> plain;
  for (size_t run = 0; run < kRuns; ++run) {
    EventSet events(plan, options.notify);
    events.open({EventSet::kEveryTask});
    ours.push_back(microseconds_for([&] { events.close(); }));
    std::vector<Descriptor> descriptors = open_plainly(plan);
    plain.push_back(microseconds_for([&] { descriptors.clear(); }));
  }
  std::print(
      "Closing {} descriptors on {} CPUs takes {:.1f} ms, and {:.1f} ms in a plain loop: "
      "{:.1f}x.\n",
      plan.events.size() * cpus, cpus, median(ours) / 1000, median(plain) / 1000,
      median(plain) / median(ours));
}

}  // namespace perfref::bench
