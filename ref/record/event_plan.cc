#include "perfref/record/event_plan.h"

#include "perfref/base/result.h"
#include "perfref/record/event_syntax.h"

namespace perfref {
namespace {

constexpr u64 kUsualFrequency = 4000;

// The registers that an unwinder starts from, in the kernel's numbering for each architecture.
#if defined(__x86_64__)
constexpr u64 kUnwindRegisters = 0xff0fff;
#elif defined(__i386__) || defined(__arm__)
constexpr u64 kUnwindRegisters = 0xffff;
#elif defined(__aarch64__)
constexpr u64 kUnwindRegisters = 0x1ffffffff;
#elif defined(__riscv)
constexpr u64 kUnwindRegisters = 0xffffffff;
#else
constexpr u64 kUnwindRegisters = 0;
#endif

void require_agreement(const RecordOptions& options, const CpuList& online) {
  const auto refuse_if = [](bool clash, const char* message, const char* remedy) {
    if (clash) fail(kUsageError, message, remedy);
  };
  refuse_if(options.frequency && options.period, "a frequency and a period exclude each other",
            "Give either -F or -c.");
  refuse_if(options.all_cpus && options.attaches(),
            "-a samples every task, and -p and -t only some", "Give one of them.");
  refuse_if(options.call_graph == CallGraph::branch_records && options.branch_sample_type != 0,
            "the CPU records either branches or calls", "Give either -b or --call-graph lbr.");
  refuse_if(options.directory && options.queued_writes != 0,
            "--aio and --threads exclude each other",
            "With --threads, each ring is written by its own thread already: drop --aio.");
  const bool dumps = options.call_graph == CallGraph::stack_dumps;
  refuse_if(dumps && kUnwindRegisters == 0, "stack dumps are not supported on this architecture",
            "Use -g.");
  refuse_if(dumps && options.stack_dump_size >= std::bit_ceil(options.ring_size),
            "no stack dump would fit in a ring", "Raise -m, or give a smaller size.");
  for (const int cpu : options.cpus) {
    if (!std::ranges::binary_search(online, cpu)) {
      fail(kUsageError, formatted("CPU {} is not online", cpu), "lscpu lists those that are.");
    }
  }
}

std::vector<EventRequest> requested_events(const RecordOptions& options,
                                           const EventSources& sources) {
  std::vector<EventRequest> events;
  for (size_t list = 0; list < options.events.size(); ++list) {
    for (EventRequest& event : parse_events(options.events[list], sources)) {
      if (options.filters.contains(list)) event.filter = options.filters.at(list);
      if (!event.filter.empty() && !event.tracepoint) {
        fail(kUsageError, printable(event.name()) + " is no tracepoint, so it takes no filter");
      }
      events.push_back(std::move(event));
    }
  }
  if (!events.empty()) return events;
  events = parse_events("cycles", sources);
  for (EventRequest& event : events) event.is_default = true;
  return events;
}

// The members of a group have the same CPUs, so they stay or go together.
void place_on(const CpuList& chosen, std::vector<EventRequest>& events, const Notify& notify) {
  for (EventRequest& event : events) {
    const CpuList possible = std::exchange(event.cpus, chosen);
    if (possible.empty()) continue;
    std::erase_if(event.cpus, [&](int cpu) { return !std::ranges::binary_search(possible, cpu); });
    if (event.cpus.empty()) {
      notify(printable(event.name()) + " is left out, as its PMU has none of the chosen CPUs");
    }
  }
  std::erase_if(events, [](const EventRequest& event) { return event.cpus.empty(); });
  if (events.empty()) fail(kUsageError, "none of the events can be counted on the chosen CPUs");
}

u64 allowed_frequency(u64 wanted, const Notify& notify) {
  const u64 most = parse_number(first_line_of("/proc/sys/kernel/perf_event_max_sample_rate"))
                       .value_or(kUsualFrequency);
  if (wanted > most && wanted != RecordOptions::kHighestFrequency) {
    notify(formatted("sampling at {} Hz, which is kernel.perf_event_max_sample_rate", most));
  }
  return std::min(wanted, most);
}

// Breakpoints and tracepoints come with a period of 1, which only an explicit flag overrides.
void set_rate(EventRequest& event, const RecordOptions& options) {
  Attr& attr = event.attr;
  if (!event.has_own_rate && options.period) {
    attr.sample_period = *options.period;
  } else if (!event.has_own_rate && (options.frequency || attr.sample_period == 0)) {
    attr.sample_period = options.frequency.value_or(kUsualFrequency);
    attr.flags |= attr_flag("freq");
  }
  if (attr.has(attr_flag("freq"))) {
    attr.sample_period = allowed_frequency(attr.sample_period, options.notify);
  }
  if (attr.has(attr_flag("freq")) || event.tracepoint) attr.sample_type |= sample_bit("PERIOD");
  // Asked for PERIOD, the kernel samples each occurrence of these, whatever their period is.
  if (!attr.has(attr_flag("freq")) && attr.sample_period > 1 && !event.needs_pmu()) {
    attr.sample_type &= ~sample_bit("PERIOD");
  }
}

void set_call_graph(Attr& attr, const RecordOptions& options) {
  if (options.call_graph == CallGraph::none) return;
  attr.sample_type |= sample_bit("CALLCHAIN");
  if (attr.has(attr_flag("exclude_kernel"))) attr.flags |= attr_flag("exclude_callchain_kernel");
  if (options.call_graph == CallGraph::branch_records) {
    attr.branch_sample_type = branch_bit("USER") | branch_bit("CALL_STACK") |
                              branch_bit("NO_CYCLES") | branch_bit("NO_FLAGS") |
                              branch_bit("HW_INDEX");
  } else if (options.call_graph == CallGraph::stack_dumps) {
    attr.sample_type |= sample_bit("REGS_USER") | sample_bit("STACK_USER");
    attr.flags |= attr_flag("exclude_callchain_user");
    attr.sample_regs_user = kUnwindRegisters;
    attr.sample_stack_user = static_cast<u32>(round_up(options.stack_dump_size, 8));
  }
}

// A member is always enabled, and counts while its leader does.
void set_sampling(EventRequest& event, const RecordOptions& options) {
  Attr& attr = event.attr;
  attr.sample_type |= options.sample_type;
  attr.flags |= options.attr_flags;
  constexpr u64 kBothSides = attr_flag("exclude_user") | attr_flag("exclude_kernel");
  if ((options.attr_flags & kBothSides) != 0 && (attr.flags & kBothSides) == kBothSides) {
    fail(kUsageError, printable(event.name()) + " would sample neither user space nor the kernel",
         "--all-user goes with neither --all-kernel nor :k, and --all-kernel not with :u.");
  }
  attr.branch_sample_type = options.branch_sample_type;
  set_rate(event, options);
  set_call_graph(attr, options);
  if (attr.branch_sample_type != 0) attr.sample_type |= sample_bit("BRANCH_STACK");
  if (event.is_member) return;
  if (attr.sample_period == 0) {
    fail(kUsageError, printable(event.name()) + " would take no samples", "Give a rate above 0.");
  }
  attr.flags |= attr_flag("disabled");
  if (options.samples_command()) attr.flags |= attr_flag("enable_on_exec");
}

// With :S, a sample holds the counts of its whole group. If the leader has it, only the leader
// takes samples, and readers make one for each member out of them.
void set_group_reading(std::span<EventRequest> group) {
  const Attr& leader = group.front().attr;
  for (EventRequest& event : group) {
    if (event.is_member && leader.samples(sample_bit("READ"))) {
      event.attr.sample_period = 0;
      event.attr.flags &= ~attr_flag("freq");
      event.attr.sample_type = leader.sample_type;
    }
    if (group.size() > 1 && event.attr.samples(sample_bit("READ"))) {
      event.attr.read_format |= read_bit("GROUP");
    }
  }
}

// A task may map a file on any CPU, and at any time after /proc was read. So this is on all of
// them, and is disabled only for a command that has yet to start.
EventRequest tracker(const RecordOptions& options, const EventSources& sources, CpuList online) {
  EventRequest event = parse_events("dummy:u", sources).front();
  event.cpus = std::move(online);
  event.reports_tasks = true;
  Attr& attr = event.attr;
  attr.sample_period = 1;
  attr.flags |= attr_flag("mmap") | attr_flag("mmap2") | attr_flag("build_id") | attr_flag("comm") |
                attr_flag("comm_exec") | attr_flag("task");
  if ((options.sample_type & sample_bit("ADDR")) != 0 ||
      options.call_graph == CallGraph::stack_dumps) {
    attr.flags |= attr_flag("mmap_data");
  }
  if (options.switch_events) attr.flags |= attr_flag("context_switch");
  if (options.samples_command()) attr.flags |= attr_flag("disabled") | attr_flag("enable_on_exec");
  return event;
}

// What all events must agree on, to share a ring and for perf to find a record's event.
void set_common(Attr& attr, const RecordOptions& options, bool needs_identifier) {
  attr.sample_type |= sample_bit("IP") | sample_bit("TID") | sample_bit("TIME");
  if (options.system_wide()) attr.sample_type |= sample_bit("CPU");
  if (needs_identifier) attr.sample_type |= sample_bit("IDENTIFIER");
  attr.read_format |= read_bit("ID") | read_bit("LOST");
  attr.flags |= attr_flag("sample_id_all");
  const bool only_threads = options.processes.empty() && !options.threads.empty();
  if (options.inherit && !options.system_wide() && !only_threads)
    attr.flags |= attr_flag("inherit");
  if (options.clock) attr.flags |= attr_flag("use_clockid");
  attr.clockid = options.clock.value_or(0);
}

}  // namespace

EventPlan plan_events(const RecordOptions& options, const EventSources& sources,
                      const CpuList& online) {
  require_agreement(options, online);
  EventPlan plan{requested_events(options, sources), !options.system_wide()};
  std::vector<EventRequest>& events = plan.events;
  place_on(options.cpus.empty() ? online : options.cpus, events, options.notify);
  for (EventRequest& event : events) set_sampling(event, options);
  for (auto leader = events.begin(); leader != events.end();) {
    const auto end = std::ranges::find(leader + 1, events.end(), false, &EventRequest::is_member);
    set_group_reading({std::exchange(leader, end), end});
  }

  // Twins are told apart by their ids.
  const bool needs_identifier = events.size() > 1 || !plan.hides_tracker || options.attaches();
  events.push_back(tracker(options, sources, online));
  events.back().attr.sample_type =
      events.front().attr.sample_type & (sample_bit("CPU") | sample_bit("IDENTIFIER"));
  u32 size = Attr::kPortableSize;
  for (const EventRequest& event : events) size = std::max(size, needed_size(event.attr));
  for (EventRequest& event : events) {
    set_common(event.attr, options, needs_identifier);
    event.attr.size = size;
  }
  return plan;
}

}  // namespace perfref
