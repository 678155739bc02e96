#pragma once

#include "perfref/format/event.h"
#include "perfref/record/event_plan.h"
#include "perfref/record/ring.h"

namespace perfref {

// The system call. False if it fails, with the reason in errno.
Descriptor open_event(const Attr& attr, pid_t task, int cpu, int leader = -1);

// The open events: a descriptor for each event, task and CPU, and a ring for each CPU. A step on a
// CPU's descriptors is taken while running on that CPU. All of this throws a Failure.
class EventSet {
 public:
  static constexpr pid_t kEveryTask = -1;

  struct Opened {
    Descriptor descriptor;
    u64 id = 0;
    size_t event = 0;  // In the plan.
    size_t pass = 0;   // Which call of `open` it is from.
  };

  struct Loss {
    const Opened* of = nullptr;
    u64 records = 0;
  };

  EventSet(EventPlan plan, Notify notify, Affinity& affinity = thread_affinity());
  EventSet(const EventSet&) = delete;
  EventSet& operator=(const EventSet&) = delete;
  ~EventSet();

  // Passes over the tasks that have ended. It may be called again for more, until rings are mapped.
  void open(const std::vector<pid_t>& tasks);
  // The rings are smaller than asked for if no more memory may be locked.
  void map_rings(size_t size);
  void enable();
  void disable();
  // For each ring, what did not fit in it. Kernels before 6.0 do not tell.
  std::vector<std::vector<Loss>> read_losses();
  void close();

  // With the attrs as the kernel took them.
  [[nodiscard]] const EventPlan& plan() const { return plan_; }
  [[nodiscard]] size_t passes() const { return passes_; }
  // As the recording is to show them, once the rings are mapped.
  [[nodiscard]] const std::vector<Event>& events() const { return events_; }

  // Rings are numbered by their place in this list.
  [[nodiscard]] const CpuList& cpus() const { return cpus_; }
  [[nodiscard]] Ring ring(size_t index) const {
    return {on_cpu_[index].memory.bytes(), page_size()};
  }
  [[nodiscard]] const std::vector<Opened>& writers_of(size_t ring) const {
    return on_cpu_[ring].opened;
  }

 private:
  struct OnCpu {
    std::vector<Opened> opened;  // The first one owns the ring.
    Mapping memory;
  };

  void open_all(pid_t task, size_t ring);
  Descriptor negotiate(size_t index, pid_t task, int cpu, int leader);
  int try_mapping(size_t size);
  void describe_events();
  void control_first(size_t events, unsigned long request, const std::string& action);

  EventPlan plan_;
  Notify notify_;
  Affinity* affinity_;
  std::vector<bool>
      settled_;  // An event's attr may change only until its first descriptor is open.
  size_t passes_ = 0;
  std::vector<Event> events_;
  CpuList cpus_;
  std::vector<OnCpu> on_cpu_;
};

}  // namespace perfref
