#include "perfref/record/event_set.h"

#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "perfref/format/encoder.h"

namespace perfref {
namespace {

constexpr unsigned long kEnable = _IO('$', 0);
constexpr unsigned long kDisable = _IO('$', 1);
constexpr unsigned long kSetOutput = _IO('$', 5);
constexpr unsigned long kCloseOnExec = 8;

// What read() gives, for the read_format of the plan.
struct Reading {
  u64 count = 0;
  u64 id = 0;
  u64 lost = 0;
};

Reading read_event(const Descriptor& event) {
  Reading reading;
  if (read(event.get(), &reading, sizeof reading) < 0) fail_system("read an event");
  return reading;
}

void raise_descriptor_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

// An event's attr may change only until its first descriptor is open.
Descriptor open_event(PlannedEvent& planned, pid_t task, int cpu, const Notify& notify) {
  while (true) {
    Buffer attr = encode(planned.event.attr, {});
    Descriptor event(
        static_cast<int>(syscall(SYS_perf_event_open, attr.data(), task, cpu, -1, kCloseOnExec)));
    if (event) return event;
    const int error = errno;
    if (!planned.event.ids.empty()) refuse(planned.event, error);
    concede(planned, error, notify);
  }
}

}  // namespace

EventSet::~EventSet() {
  std::ignore = attempt([&] { close(); });
}

void EventSet::open(std::vector<PlannedEvent> plan, pid_t task, const Notify& notify) {
  raise_descriptor_limit();
  cpus_ = plan.back().cpus;  // If any event is on more CPUs than the others, it comes last.
  on_cpu_.resize(cpus_.size());
  visit_cpus(cpus_, *affinity_, [&](size_t index) {
    for (PlannedEvent& planned : plan) {
      if (!std::ranges::binary_search(planned.cpus, cpus_[index])) continue;
      Descriptor event = open_event(planned, task, cpus_[index], notify);
      planned.event.ids.push_back(read_event(event).id);
      on_cpu_[index].descriptors.push_back(std::move(event));
    }
  });
  for (PlannedEvent& planned : plan) {
    events_.push_back(make_event(planned.event.attr, planned.event.ids));
    events_.back().name = planned.event.name;
  }
}

// Maps every ring or none, and returns the errno.
int EventSet::try_mapping(size_t size) {
  for (size_t index = 0; index < cpus_.size(); ++index) {
    on_cpu_[index].memory = RingMemory(ring_descriptor(index), size);
    if (on_cpu_[index].memory) continue;
    const int error = errno;
    for (OnCpu& cpu : on_cpu_) cpu.memory = {};
    return error;
  }
  return 0;
}

void EventSet::map_rings(size_t size, const Notify& notify) {
  const size_t wanted = std::bit_ceil(std::max(size, page_size()));
  for (size = wanted; const int error = try_mapping(size); size /= 2) {
    if (error != EPERM && error != ENOMEM) fail_system("map a ring", error);
    if (size == page_size()) {
      fail(kSystemError, "cannot lock any memory for the rings",
           "Raise ulimit -l or kernel.perf_event_mlock_kb, or end another recording.");
    }
  }
  if (size < wanted) {
    notify(fmt::format("rings are {} KiB each, as no more memory can be locked", size / kKiB));
  }
  for (size_t index = 0; index < cpus_.size(); ++index) {
    for (const Descriptor& event : std::span(on_cpu_[index].descriptors).subspan(1)) {
      if (ioctl(event.get(), kSetOutput, ring_descriptor(index)) != 0) fail_system("share a ring");
    }
  }
}

void EventSet::control_all(unsigned long request, const std::string& action) {
  visit_cpus(cpus_, *affinity_, [&](size_t index) {
    for (const Descriptor& event : on_cpu_[index].descriptors) {
      if (ioctl(event.get(), request, 0) != 0) fail_system(action);
    }
  });
}

void EventSet::enable() { control_all(kEnable, "enable an event"); }
void EventSet::disable() { control_all(kDisable, "disable an event"); }

std::vector<EventSet::Loss> EventSet::read_losses() {
  std::vector<Loss> losses;
  visit_cpus(cpus_, *affinity_, [&](size_t index) {
    for (const Descriptor& event : on_cpu_[index].descriptors) {
      const Reading reading = read_event(event);
      if (reading.lost != 0) losses.push_back({index, reading.id, reading.lost});
    }
  });
  return losses;
}

void EventSet::close() {
  visit_cpus(cpus_, *affinity_, [&](size_t index) { on_cpu_[index] = {}; });
  cpus_.clear();
}

}  // namespace perfref
