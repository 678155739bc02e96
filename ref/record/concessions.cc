#include "perfref/record/concessions.h"

#include "perfref/base/result.h"
#include "perfref/base/scanning.h"

namespace perfref {
namespace {

constexpr u64 kUserOnly =
    attr_flag("exclude_kernel") | attr_flag("exclude_hv") | attr_flag("exclude_callchain_kernel");

// Bits that an older kernel refuses, with the same EINVAL as for anything else that is wrong.
struct Novelty {
  u64 sample_type = 0;
  u64 read_format = 0;
  u64 flags = 0;
  void (*give_up)(Attr&) = nullptr;
  const char* consequence = nullptr;

  [[nodiscard]] bool is_in(const Attr& attr) const {
    return (attr.sample_type & sample_type) == sample_type &&
           (attr.read_format & read_format) == read_format && (attr.flags & flags) == flags;
  }

  [[nodiscard]] Attr on_a_dummy() const {
    constexpr u64 kDummy = 9;
    return {.config = kDummy,
            .sample_type = sample_type | sample_bit("TID"),
            .read_format = read_format,
            .flags = flags | attr_flag("disabled") | kUserOnly};
  }
};

constexpr auto kNovelties = std::to_array<Novelty>({
    {.sample_type = sample_bit("READ"),
     .flags = attr_flag("inherit"),
     .give_up = [](Attr& attr) { attr.flags &= ~attr_flag("inherit"); },
     .consequence = "new threads and children are not sampled: with :S, that needs Linux 6.12"},
    {.read_format = read_bit("LOST"),
     .give_up = [](Attr& attr) { attr.read_format &= ~read_bit("LOST"); },
     .consequence = "losses at the very end go uncounted: that needs Linux 6.0"},
    {.flags = attr_flag("build_id"),
     .give_up = [](Attr& attr) { attr.flags &= ~attr_flag("build_id"); },
     .consequence = "new mappings have no build ids: that needs Linux 5.12"},
    {.sample_type = sample_bit("WEIGHT_STRUCT"),
     .give_up =
         [](Attr& attr) { attr.sample_type ^= sample_bit("WEIGHT_STRUCT") | sample_bit("WEIGHT"); },
     .consequence = "a sample has one weight, not three: that needs Linux 5.12"},
});

bool is_unsupported(int error) {
  return error == ENOENT || error == EOPNOTSUPP || error == ENODEV || error == ENXIO;
}

bool is_forbidden(int error) { return error == EACCES || error == EPERM; }

bool give_up_a_novelty(Attr& attr, const KernelProbe& takes) {
  const auto* unknown = std::ranges::find_if(kNovelties, [&](const Novelty& novelty) {
    return novelty.is_in(attr) && !takes(novelty.on_a_dummy());
  });
  if (unknown != kNovelties.end()) unknown->give_up(attr);
  return unknown != kNovelties.end();
}

// The rest of what a PMU may object to, from the least loss to the greatest.
bool suit_the_pmu(EventRequest& event, int error) {
  Attr& attr = event.attr;
  const bool is_generic = attr.type == EventType::hardware || attr.type == EventType::cache;
  if (event.precise_level() > 0) {
    attr.flags -= attr_flag("precise_ip");
  } else if (error == ENOENT && is_generic && attr.config > UINT32_MAX) {
    attr.config &= UINT32_MAX;  // Before Linux 6.6, Arm goes by the CPU to find the PMU.
  } else if (error == EOPNOTSUPP && event.needs_pmu() &&
             !attr.has(attr_flag("exclude_guest") | attr_flag("exclude_host"))) {
    attr.flags |= attr_flag("exclude_guest");  // Apple's PMUs cannot count in guests.
  } else if (is_unsupported(error) && event.is_default && event.needs_pmu()) {
    attr.type = EventType::software;
    attr.config = 0;
    attr.flags &= ~attr_flag("exclude_guest");
    event.title = "cpu-clock";
  } else {
    return false;
  }
  return true;
}

std::string remedy_for(const EventRequest& event, int error) {
  const Attr& attr = event.attr;
  if (is_forbidden(error)) {
    return formatted(
        "kernel.perf_event_paranoid is {}. Without CAP_PERFMON, recording your own tasks needs 2 "
        "or less, kernel samples need 1, -a and -C need 0, and most tracepoints need -1: set it "
        "with sysctl. A container must also allow perf_event_open.",
        first_line_of("/proc/sys/kernel/perf_event_paranoid"));
  }
  if (error == ENOSYS)
    return "This kernel, or this sandbox, has no perf_event_open or no stack dumps.";
  if (error == EMFILE) {
    return "Each event needs a descriptor for each CPU and attached thread: raise ulimit -Hn.";
  }
  if (error == E2BIG) return "The event uses a field that this kernel does not have.";
  if (error == EBUSY) return "Another program has the PMU to itself.";
  if (attr.samples(sample_bit("BRANCH_STACK"))) {
    return "Branch stacks need a hardware event, on a CPU that records branches.";
  }
  if (is_unsupported(error)) return "This machine cannot sample that event. Try -e cpu-clock.";
  if (attr.type == EventType::breakpoint) {
    return "A CPU has few breakpoints. Each must be aligned to its length of 1, 2, 4 or 8 bytes, "
           "and x86 cannot watch reads alone.";
  }
  if (event.is_member) return "A group's events must fit on one PMU at the same time.";
  return "Some PMUs only count, and take no samples. Otherwise, try the event without other flags, "
         "to find the one that the kernel refuses.";
}

}  // namespace

bool concede(EventRequest& event, int error, const KernelProbe& takes) {
  if (is_forbidden(error)) {
    if (event.attr.has(kUserOnly | attr_flag("exclude_user"))) return false;
    event.attr.flags |= kUserOnly;
    event.modifiers += 'u';
    return true;
  }
  if (error == EINVAL && give_up_a_novelty(event.attr, takes)) return true;
  return (error == EINVAL || is_unsupported(error)) && suit_the_pmu(event, error);
}

void report_concessions(const EventRequest& asked, const EventRequest& taken,
                        const Notify& notify) {
  const auto gained = [&](u64 flag) { return taken.attr.has(flag) && !asked.attr.has(flag); };
  const std::string name = printable(asked.name());
  if (taken.title != asked.title)
    notify("sampling cpu-clock, as this machine cannot sample cycles");
  if (gained(attr_flag("exclude_kernel"))) {
    notify("sampling user space only: the kernel needs kernel.perf_event_paranoid 1 or less");
  }
  if (gained(attr_flag("exclude_guest"))) notify(name + " is not counted in virtual machines");
  if (taken.precise_level() != asked.precise_level() && !asked.most_precise) {
    notify(formatted("{} has precise level {}, which is the highest that it can have here", name,
                     taken.precise_level()));
  }
  for (const Novelty& novelty : kNovelties) {
    if (novelty.is_in(asked.attr) && !novelty.is_in(taken.attr)) notify(novelty.consequence);
  }
}

void refuse(const EventRequest& event, int error) {
  fail(kSystemError,
       formatted("cannot open event {}: {}", printable(event.name()),
                 std::generic_category().message(error)),
       remedy_for(event, error));
}

}  // namespace perfref
