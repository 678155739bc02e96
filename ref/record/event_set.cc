#include "perfref/record/event_set.h"

#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "perfref/format/decoder.h"
#include "perfref/format/encoder.h"
#include "perfref/record/concessions.h"

namespace perfref {
namespace {

constexpr unsigned long kEnable = _IO('$', 0);
constexpr unsigned long kDisable = _IO('$', 1);
constexpr unsigned long kSetOutput = _IO('$', 5);
constexpr unsigned long kSetFilter = _IOW('$', 6, char*);
constexpr unsigned long kGetId = _IOR('$', 7, u64*);

// The C libraries disagree on the type of a request.
bool control(const Descriptor& event, unsigned long request, auto argument) {
  return syscall(SYS_ioctl, event.get(), request, argument) == 0;
}

// Any member of a group gives the values of all. A pinned event that lost its place gives none.
u64 read_lost(const EventSet::Opened& opened, const Attr& attr, Buffer& room) {
  const ssize_t size = read(opened.descriptor.get(), room.data(), room.size());
  if (size < 0) fail_system("read an event");
  const Event event{.attr = attr};
  ReadValues values;
  decode(Bytes(room).first(static_cast<size_t>(size)), values, {.event = &event});
  const auto own = std::ranges::find(values.members, opened.id, &CounterValue::id);
  return own != values.members.end() ? own->lost : values.single.lost;
}

void raise_descriptor_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

bool kernel_takes(const Attr& attr) { return static_cast<bool>(open_event(attr, 0, -1)); }

}  // namespace

Descriptor open_event(const Attr& attr, pid_t task, int cpu, int leader) {
  constexpr unsigned long kCloseOnExec = 8;
  Buffer bytes = encode(attr, {});
  return Descriptor(static_cast<int>(
      syscall(SYS_perf_event_open, bytes.data(), task, cpu, leader, kCloseOnExec)));
}

EventSet::EventSet(EventPlan plan, Notify notify, Affinity& affinity)
    : plan_(std::move(plan)),
      notify_(std::move(notify)),
      affinity_(&affinity),
      settled_(plan_.events.size()),
      cpus_(plan_.events.back().cpus),
      on_cpu_(cpus_.size()) {
  raise_descriptor_limit();
}

EventSet::~EventSet() {
  std::ignore = attempt([&] { close(); });
}

// A task's events are installed where the task is, and it may not live for long.
void EventSet::open(const std::vector<pid_t>& tasks) {
  for (const pid_t task : tasks) {
    if (task == kEveryTask) {
      visit_cpus(cpus_, *affinity_, [&](size_t ring) { open_all(task, ring); });
    } else {
      for (size_t ring = 0; ring < cpus_.size(); ++ring) open_all(task, ring);
    }
  }
  ++passes_;
}

void EventSet::open_all(pid_t task, size_t ring) {
  int leader = -1;
  for (size_t index = 0; index < plan_.events.size(); ++index) {
    const EventRequest& event = plan_.events[index];
    if (!std::ranges::binary_search(event.cpus, cpus_[ring])) continue;
    Opened opened{negotiate(index, task, cpus_[ring], event.is_member ? leader : -1), 0, index,
                  passes_};
    if (!opened.descriptor) return;
    if (!event.is_member) leader = opened.descriptor.get();
    if (!control(opened.descriptor, kGetId, &opened.id)) fail_system("read an event's id");
    if (!event.filter.empty() && !control(opened.descriptor, kSetFilter, event.filter.c_str())) {
      fail(kUsageError,
           formatted("the kernel refuses the filter {} for {}", quote(event.filter),
                     printable(event.name())),
           "The tracepoint's format file in tracefs lists its fields.");
    }
    on_cpu_[ring].opened.push_back(std::move(opened));
  }
}

// Nothing, if the task has ended.
Descriptor EventSet::negotiate(size_t index, pid_t task, int cpu, int leader) {
  const EventRequest& asked = plan_.events[index];
  for (EventRequest offer = asked;;) {
    Descriptor descriptor = open_event(offer.attr, task, cpu, leader);
    const int error = errno;
    if (descriptor && !settled_[index]) {
      report_concessions(asked, offer, notify_);
      plan_.events[index] = offer;
      settled_[index] = true;
    }
    if (descriptor || error == ESRCH) return descriptor;
    if (settled_[index] || !concede(offer, error, kernel_takes)) refuse(asked, error);
  }
}

// Maps every ring or none, and returns the errno. The kernel respects the tail only of a ring that
// is mapped for writing.
int EventSet::try_mapping(size_t size) {
  for (OnCpu& cpu : on_cpu_) {
    cpu.memory =
        Mapping(cpu.opened.front().descriptor.get(), 0, page_size() + size, PROT_READ | PROT_WRITE);
    if (cpu.memory) continue;
    const int error = errno;
    for (OnCpu& mapped : on_cpu_) mapped.memory = {};
    return error;
  }
  return 0;
}

void EventSet::map_rings(size_t size) {
  if (std::ranges::any_of(on_cpu_, [](const OnCpu& cpu) { return cpu.opened.empty(); })) {
    fail(kSystemError, "the tasks ended before they could be recorded");
  }
  const size_t wanted = std::bit_ceil(std::max(size, page_size()));
  for (size = wanted; const int error = try_mapping(size); size /= 2) {
    if (error != EPERM && error != ENOMEM) fail_system("map a ring", error);
    if (size == page_size()) {
      fail(kSystemError, "cannot lock any memory for the rings",
           "Raise ulimit -l or kernel.perf_event_mlock_kb, or end another recording.");
    }
  }
  if (size < wanted) {
    notify_(formatted("rings are {} KiB each, as no more memory can be locked", size / kKiB));
  }
  for (const OnCpu& cpu : on_cpu_) {
    const long owner = cpu.opened.front().descriptor.get();
    for (const Opened& other : std::span(cpu.opened).subspan(1)) {
      if (!control(other.descriptor, kSetOutput, owner)) fail_system("share a ring");
    }
  }
  describe_events();
}

void EventSet::describe_events() {
  for (const EventRequest& request : plan_.events) {
    events_.push_back(make_event(request.attr));
    events_.back().name = request.name();
  }
  if (plan_.hides_tracker) {
    constexpr u64 kOwnFlags = attr_flag("disabled") | attr_flag("inherit") |
                              attr_flag("exclude_kernel") | attr_flag("exclude_hv");
    events_.front().attr.flags |= events_.back().attr.flags & ~kOwnFlags;
    events_.pop_back();
  }
  for (const OnCpu& cpu : on_cpu_) {
    for (const Opened& opened : cpu.opened) {
      events_[opened.event < events_.size() ? opened.event : 0].ids.push_back(opened.id);
    }
  }
}

// A member follows its leader.
void EventSet::control_first(size_t events, unsigned long request, const std::string& action) {
  visit_cpus(cpus_, *affinity_, [&](size_t ring) {
    for (const Opened& opened : on_cpu_[ring].opened) {
      if (opened.event >= events || plan_.events[opened.event].is_member) continue;
      if (!control(opened.descriptor, request, 0L)) fail_system(action);
    }
  });
}

void EventSet::enable() { control_first(plan_.events.size(), kEnable, "enable an event"); }

// The tracker, which is last, stays on until no CPU samples. Or a task could be born unseen on one
// CPU, and be sampled on the next.
void EventSet::disable() {
  control_first(plan_.events.size() - 1, kDisable, "disable an event");
  control_first(plan_.events.size(), kDisable, "disable an event");
}

std::vector<std::vector<EventSet::Loss>> EventSet::read_losses() {
  constexpr size_t kLargestReading = 16 * kKiB;  // The kernel refuses a group that needs more.
  std::vector<std::vector<Loss>> losses(cpus_.size());
  Buffer room(kLargestReading);
  visit_cpus(cpus_, *affinity_, [&](size_t ring) {
    for (const Opened& opened : on_cpu_[ring].opened) {
      const u64 lost = read_lost(opened, plan_.events[opened.event].attr, room);
      if (lost != 0) losses[ring].push_back({&opened, lost});
    }
  });
  return losses;
}

void EventSet::close() {
  visit_cpus_at_once(std::exchange(cpus_, {}), *affinity_,
                     [&](size_t ring) { on_cpu_[ring] = {}; });
}

}  // namespace perfref
