// What it costs to close an event's descriptor: CPU by CPU, and in a plain loop.
#include <fmt/core.h>

#include <chrono>

#include "perfref/base/result.h"
#include "perfref/record/event_set.h"

namespace perfref {
namespace {

constexpr size_t kDescriptors = 8000;
constexpr size_t kRuns = 5;

// Can be told to stay where it is, which turns a visit into a plain loop.
class SwitchedAffinity final : public Affinity {
 public:
  [[nodiscard]] CpuList allowed() const override { return thread_affinity().allowed(); }
  void allow(const CpuList& cpus) override {
    if (moves) thread_affinity().allow(cpus);
  }

  bool moves = true;
};

double microseconds_to_close(const RecordOptions& options, bool moves) {
  SwitchedAffinity affinity;
  EventSet events(affinity);
  events.open(plan_events(options), EventSet::kEveryTask, options.notify);
  const size_t descriptors = events.events().size() * events.cpus().size();
  affinity.moves = moves;
  const auto start = std::chrono::steady_clock::now();
  events.close();
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  return time.count() / static_cast<double>(descriptors);
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void compare() {
  const size_t cpus = online_cpus().size();
  const RecordOptions options{.events = std::vector<std::string>(kDescriptors / cpus, "dummy")};
  // Closing the last event of a kind patches kernel text, which is not what is measured here.
  EventSet others;
  others.open(plan_events({.events = {"dummy"}}), EventSet::kEveryTask, options.notify);
  std::vector<double> by_cpu;
  std::vector<double> plain;
  for (size_t run = 0; run < kRuns; ++run) {
    by_cpu.push_back(microseconds_to_close(options, true));
    plain.push_back(microseconds_to_close(options, false));
  }
  fmt::print("{} descriptors on {} CPUs, median of {} runs, in microseconds each\n",
             (options.events.size() + 1) * cpus, cpus, kRuns);
  fmt::print("cpu-by-cpu {:.2f}\nplain-loop {:.2f}\n", median(by_cpu), median(plain));
}

}  // namespace
}  // namespace perfref

int main() {  // NOLINT(*-exception-escape)
  const perfref::Status status = perfref::attempt(perfref::compare);
  if (!status) fmt::print(stderr, "{}\n", to_string(status.error()));
  return status ? 0 : 2;
}
