#include "perfref/record/event_plan.h"

#include <fmt/core.h>

#include "perfref/base/result.h"
#include "perfref/record/event_syntax.h"
#include "perfref/record/text.h"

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

constexpr u64 kUserOnly =
    attr_flag("exclude_kernel") | attr_flag("exclude_hv") | attr_flag("exclude_callchain_kernel");

u64 choose_frequency(const RecordOptions& options) {
  const u64 wanted = options.frequency.value_or(kUsualFrequency);
  const u64 most = parse_number(first_line_of("/proc/sys/kernel/perf_event_max_sample_rate"))
                       .value_or(kUsualFrequency);
  if (wanted > most && wanted != RecordOptions::kHighestFrequency && !options.period) {
    options.notify(
        fmt::format("sampling at {} Hz, which is kernel.perf_event_max_sample_rate", most));
  }
  return std::min(wanted, most);
}

CpuList choose_cpus(const RecordOptions& options, const CpuList& online) {
  for (const int cpu : options.cpus) {
    if (!std::ranges::binary_search(online, cpu)) {
      fail(kUsageError, fmt::format("CPU {} is not online", cpu), "lscpu lists those that are.");
    }
  }
  return options.cpus.empty() ? online : options.cpus;
}

// A breakpoint comes with a period of its own, which only an explicit flag overrides.
void set_rate(Attr& attr, const RecordOptions& options, u64 frequency) {
  if (options.period) {
    attr.sample_period = *options.period;
  } else if (options.frequency || attr.sample_period == 0) {
    attr.sample_period = frequency;
    attr.flags |= attr_flag("freq");
    attr.sample_type |= sample_bit("PERIOD");
  }
}

void set_call_graph(Attr& attr, const RecordOptions& options) {
  if (options.call_graph == CallGraph::none) return;
  attr.sample_type |= sample_bit("CALLCHAIN");
  if (attr.has(attr_flag("exclude_kernel"))) attr.flags |= attr_flag("exclude_callchain_kernel");
  if (options.call_graph == CallGraph::frame_pointers) return;
  if (kUnwindRegisters == 0) {
    fail(kUsageError, "stack dumps are not supported on this architecture", "Use -g.");
  }
  if (options.stack_dump_size >= std::bit_ceil(options.ring_size)) {
    fail(kUsageError, "no stack dump would fit in a ring", "Raise -m, or give a smaller size.");
  }
  attr.sample_type |= sample_bit("REGS_USER") | sample_bit("STACK_USER");
  attr.flags |= attr_flag("exclude_callchain_user");
  attr.sample_regs_user = kUnwindRegisters;
  attr.sample_stack_user = static_cast<u32>(round_up(options.stack_dump_size, 8));
}

void set_sampling(Attr& attr, const RecordOptions& options, u64 frequency) {
  set_rate(attr, options, frequency);
  set_call_graph(attr, options);
  if (options.data_addresses) attr.sample_type |= sample_bit("ADDR") | sample_bit("DATA_SRC");
  attr.flags |= attr_flag("disabled");
  if (!options.system_wide()) attr.flags |= attr_flag("inherit") | attr_flag("enable_on_exec");
}

// One event reports tasks and their mappings, without which no sample has a name.
void set_tracking(Attr& attr, const RecordOptions& options) {
  attr.flags |= attr_flag("mmap") | attr_flag("mmap2") | attr_flag("build_id") | attr_flag("comm") |
                attr_flag("comm_exec") | attr_flag("task");
  if (options.data_addresses || options.call_graph == CallGraph::stack_dumps) {
    attr.flags |= attr_flag("mmap_data");
  }
}

// perf finds a record's event only if all events agree on these.
void set_identity(Attr& attr, const RecordOptions& options, bool several) {
  attr.sample_type |= sample_bit("IP") | sample_bit("TID") | sample_bit("TIME");
  if (options.system_wide() || options.sample_cpu) attr.sample_type |= sample_bit("CPU");
  if (several) attr.sample_type |= sample_bit("IDENTIFIER");
  attr.read_format = read_bit("ID") | read_bit("LOST");
  attr.flags |= attr_flag("sample_id_all");
}

bool is_unsupported(int error) {
  return error == ENOENT || error == EOPNOTSUPP || error == ENODEV || error == ENXIO;
}

bool is_forbidden(int error) { return error == EACCES || error == EPERM; }

std::string remedy_for(const Attr& attr, int error) {
  if (is_forbidden(error)) {
    return fmt::format(
        "kernel.perf_event_paranoid is {}. Without CAP_PERFMON, recording your own command needs 2 "
        "or less, kernel samples need 1, and -a and -C need 0: set it with sysctl. A container "
        "must also allow perf_event_open.",
        first_line_of("/proc/sys/kernel/perf_event_paranoid"));
  }
  if (error == ENOSYS) return "This kernel, or this sandbox, has no perf_event_open.";
  if (error == EMFILE) return "Each event needs a descriptor for each CPU: raise ulimit -Hn.";
  if (is_unsupported(error)) return "This machine cannot sample that event. Try -e cpu-clock.";
  if (attr.type == EventType::breakpoint) {
    return "A CPU has few breakpoints. Each must be aligned to its length of 1, 2, 4 or 8 bytes, "
           "and x86 cannot watch reads alone.";
  }
  return "Try the event without other flags, to find the one that the kernel refuses.";
}

}  // namespace

std::vector<PlannedEvent> plan_events(const RecordOptions& options) {
  if (options.frequency && options.period) {
    fail(kUsageError, "a frequency and a period exclude each other", "Give either -F or -c.");
  }
  const CpuList online = online_cpus();
  const CpuList cpus = choose_cpus(options, online);
  std::vector<PlannedEvent> plan;
  for (const std::string& list : options.events) {
    for (Event& event : parse_events(list)) plan.push_back({std::move(event), cpus});
  }
  if (plan.empty()) plan.push_back({parse_events("cycles").front(), cpus, true});
  const u64 frequency = choose_frequency(options);
  for (PlannedEvent& planned : plan) set_sampling(planned.event.attr, options, frequency);

  // A task may map a file on any CPU, and at any time after /proc was read. So this event is on
  // all of them, and is never disabled until the end.
  if (options.system_wide()) {
    plan.push_back({parse_events("dummy:u").front(), online});
    plan.back().event.attr.sample_period = 1;
  }
  set_tracking((options.system_wide() ? plan.back() : plan.front()).event.attr, options);
  for (PlannedEvent& planned : plan) set_identity(planned.event.attr, options, plan.size() > 1);
  return plan;
}

void refuse(const Event& event, int error) {
  fail(kSystemError,
       fmt::format("cannot open event {}: {}", event.name, std::generic_category().message(error)),
       remedy_for(event.attr, error));
}

void concede(PlannedEvent& planned, int error, const Notify& notify) {
  Event& event = planned.event;
  Attr& attr = event.attr;
  const bool names_levels = attr.has(kUserOnly | attr_flag("exclude_user"));
  const bool on_command = attr.has(attr_flag("inherit"));
  if (is_unsupported(error) && planned.is_default && attr.type == EventType::hardware) {
    const Event clock = parse_events("cpu-clock").front();
    attr.type = clock.attr.type;
    attr.config = clock.attr.config;
    event.name = clock.name + (names_levels ? ":u" : "");
  } else if (is_forbidden(error) && on_command && !names_levels) {
    attr.flags |= kUserOnly;
    event.name += ":u";
    notify("sampling user space only: the kernel needs kernel.perf_event_paranoid 1 or less");
  } else if (error == EINVAL && (attr.read_format & read_bit("LOST")) != 0) {
    attr.read_format &= ~read_bit("LOST");  // Before Linux 6.0.
  } else if (error == EINVAL && attr.has(attr_flag("build_id"))) {
    attr.flags &= ~attr_flag("build_id");  // Before Linux 5.12.
  } else {
    refuse(event, error);
  }
}

}  // namespace perfref
