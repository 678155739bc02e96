#pragma once

#include "perfref/record/event_plan.h"
#include "perfref/record/ring.h"

namespace perfref {

// The open events: a descriptor for each event and CPU, and a ring for each CPU. Every step goes
// CPU by CPU, while running on that CPU. All of this throws a Failure.
class EventSet {
 public:
  static constexpr pid_t kEveryTask = -1;

  struct Loss {
    size_t ring = 0;
    u64 id = 0;
    u64 records = 0;
  };

  explicit EventSet(Affinity& affinity = thread_affinity()) : affinity_(&affinity) {}
  EventSet(const EventSet&) = delete;
  EventSet& operator=(const EventSet&) = delete;
  ~EventSet();

  void open(std::vector<PlannedEvent> plan, pid_t task, const Notify& notify);
  // The rings are smaller than asked for if no more memory may be locked.
  void map_rings(size_t size, const Notify& notify);
  void enable();
  void disable();
  // What did not fit in the rings. Kernels before 6.0 do not tell.
  std::vector<Loss> read_losses();
  void close();

  // With their ids, and their attrs as the kernel accepted them.
  [[nodiscard]] const std::vector<Event>& events() const { return events_; }

  // Rings are numbered by their place in this list.
  [[nodiscard]] const CpuList& cpus() const { return cpus_; }
  [[nodiscard]] Ring ring(size_t index) const { return on_cpu_[index].memory.ring(); }
  [[nodiscard]] int ring_descriptor(size_t index) const {
    return on_cpu_[index].descriptors.front().get();
  }

 private:
  struct OnCpu {
    std::vector<Descriptor> descriptors;  // The first one owns the ring.
    RingMemory memory;
  };

  int try_mapping(size_t size);
  void control_all(unsigned long request, const std::string& action);

  Affinity* affinity_;
  std::vector<Event> events_;
  CpuList cpus_;
  std::vector<OnCpu> on_cpu_;
};

}  // namespace perfref
