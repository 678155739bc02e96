#include "perfref/record/flags.h"

#include <getopt.h>

#include <ctime>

#include "perfref/base/mapping.h"
#include "perfref/base/scanning.h"
#include "perfref/file/compressor.h"

namespace perfref {
namespace {

constexpr u64 kLargestStackDump = 65528;
constexpr u64 kLargestSize = 1024 * kMiB;
constexpr u64 kMostQueuedWrites = 4;
constexpr const char* kSeeHelp = "perfref record --help lists the flags.";

constexpr std::string_view kOnlyInPerf =
    " -D -G -I -S -n -s -u -v --affinity --all-cgroups --aux-sample --buildid-all --cgroup"
    " --clang-opt --clang-path --control --data-mmap --debuginfod --delay --dry-run --exclude-perf"
    " --group --intr-regs --kcore --latency --max-size --namespaces --no-buffering"
    " --no-buildid-mmap --no-data-mmap --no-samples --no-switch-events --num-thread-synthesize"
    " --off-cpu --off-cpu-thresh --overwrite --per-thread --proc-map-timeout --running-time"
    " --sample-mem-info --setup-filter --snapshot --stat --strict-freq --switch-max-files"
    " --switch-output --switch-output-event --synth --tail-synthesize --timestamp-filename --uid"
    " --user-regs --verbose --vmlinux ";

using Request = RecordRequest;
using Value = std::string_view;

u64 number_from(Value text, u64 least, u64 most) {
  const std::optional<u64> number = parse_number(text);
  if (number && *number >= least && *number <= most) return *number;
  fail(kUsageError, formatted("{} is not a number from {} to {}", quote(text), least, most));
}

// A number of `unit`s, unless it ends in a unit of its own.
size_t size_from(Value text, u64 unit) {
  const std::string given = quote(text);
  if (const size_t power = text.empty() ? Value::npos : Value("BKMG").find(text.back());
      power != Value::npos) {
    unit = u64{1} << (10 * power);
    text.remove_suffix(1);
  }
  const u64 size = saturating_multiply(parse_number(text).value_or(0), unit);
  if (size == 0 || size > kLargestSize) fail(kUsageError, given + " is not a size from 1B to 1G");
  return static_cast<size_t>(size);
}

void choose_call_graph(Request& to, Value text) {
  if (text == "fp") {
    to.call_graph = CallGraph::frame_pointers;
  } else if (text == "lbr") {
    to.call_graph = CallGraph::branch_records;
  } else if (Value size = text; take_until(size, ',') == "dwarf") {
    to.call_graph = CallGraph::stack_dumps;
    if (!size.empty())
      to.stack_dump_size = static_cast<u32>(number_from(size, 1, kLargestStackDump));
  } else {
    fail(kUsageError, quote(text) + " is not supported", "Give fp, dwarf, dwarf,SIZE or lbr.");
  }
}

void set_threads(Request& to, Value text) {
  if (!text.empty() && text != "cpu") fail(kUsageError, "only a thread for each cpu is supported");
  to.directory = true;
}

using Choices = std::span<const std::pair<Value, u64>>;

u64 choice_from(Value text, Choices choices) {
  std::string names;
  for (const auto& [name, value] : choices) {
    if (same_but_for_case(name, text)) return value;
    names.append(" ").append(name);
  }
  fail(kUsageError, quote(text) + " is not supported", "The choices are" + names + ".");
}

void set_clock(Request& to, Value text) {
  static constexpr auto kClocks =
      std::to_array<std::pair<Value, u64>>({{"monotonic", CLOCK_MONOTONIC},
                                            {"mono", CLOCK_MONOTONIC},
                                            {"monotonic_raw", CLOCK_MONOTONIC_RAW},
                                            {"raw", CLOCK_MONOTONIC_RAW},
                                            {"realtime", CLOCK_REALTIME},
                                            {"real", CLOCK_REALTIME},
                                            {"boottime", CLOCK_BOOTTIME},
                                            {"boot", CLOCK_BOOTTIME},
                                            {"tai", CLOCK_TAI}});
  if (same_but_for_case(text.substr(0, 6), "CLOCK_")) text.remove_prefix(6);
  to.clock = static_cast<i32>(parse_number(text) ? number_from(text, 0, CLOCK_TAI)
                                                 : choice_from(text, kClocks));
}

void set_branch_filter(Request& to, Value text) {
  // clang-format off
  static constexpr auto kFilters = std::to_array<std::pair<Value, u64>>({
      {"u", branch_bit("USER")}, {"k", branch_bit("KERNEL")}, {"hv", branch_bit("HV")},
      {"any", branch_bit("ANY")}, {"any_call", branch_bit("ANY_CALL")},
      {"any_ret", branch_bit("ANY_RETURN")}, {"ind_call", branch_bit("IND_CALL")},
      {"abort_tx", branch_bit("ABORT_TX")}, {"in_tx", branch_bit("IN_TX")},
      {"no_tx", branch_bit("NO_TX")}, {"cond", branch_bit("COND")},
      {"stack", branch_bit("CALL_STACK")}, {"ind_jmp", branch_bit("IND_JUMP")},
      {"call", branch_bit("CALL")}, {"no_flags", branch_bit("NO_FLAGS")},
      {"no_cycles", branch_bit("NO_CYCLES")}, {"save_type", branch_bit("TYPE_SAVE")},
      {"hw_index", branch_bit("HW_INDEX")}, {"priv", branch_bit("PRIV_SAVE")}});
  // clang-format on
  do {
    to.branch_sample_type |= choice_from(trimmed(take_until(text, ',')), kFilters);
  } while (!text.empty());
  constexpr u64 kLevels = branch_bit("USER") | branch_bit("KERNEL") | branch_bit("HV");
  if ((to.branch_sample_type & ~kLevels) == 0) to.branch_sample_type |= branch_bit("ANY");
}

// pgrep and pidof put newlines and spaces between ids.
template <std::vector<pid_t> RecordOptions::* Tasks>
void add_tasks(Request& to, Value text) {
  do {
    const Value id = trimmed(text).substr(0, trimmed(text).find_first_of(", \t\r\n"));
    (to.*Tasks).push_back(static_cast<pid_t>(number_from(id, 1, INT32_MAX)));
    text = trimmed(trimmed(text).substr(id.size()));
    if (text.starts_with(',')) text.remove_prefix(1);
  } while (!text.empty());
}

void add_filter(Request& to, Value text) {
  if (to.events.empty()) fail(kUsageError, "a filter follows the -e that it is for");
  std::string& filter = to.filters[to.events.size() - 1];
  filter = filter.empty() ? std::string(text) : formatted("({}) && ({})", filter, text);
}

template <u64 Fields>
void add_fields(Request& to, Value /*text*/) {
  to.sample_type |= Fields;
}

template <u64 Flags>
void add_attr_flags(Request& to, Value /*text*/) {
  to.attr_flags |= Flags;
}

void do_nothing(Request& /*to*/, Value /*text*/) {}

struct Switch {
  char letter;        // 0 for none.
  const char* name;   // Empty for none.
  Value placeholder;  // For its value, in brackets if that is optional.
  Value help;
  void (*apply)(Request& to, Value text);

  [[nodiscard]] int argument() const {
    if (placeholder.empty()) return no_argument;
    return placeholder.starts_with('[') ? optional_argument : required_argument;
  }
};

// clang-format off
constexpr auto kSwitches = std::to_array<Switch>({
    {'e', "event", " LIST", "Events to sample, such as cycles:u,sched:sched_switch",
     [](Request& to, Value text) { to.events.emplace_back(text); }},
    {0, "filter", " TEXT", "The kernel's filter for the tracepoints of the last -e", add_filter},
    {'F', "freq", " HZ|max", "Samples a second (4000)",
     [](Request& to, Value text) {
       to.frequency = text == "max" ? Request::kHighestFrequency : number_from(text, 1, INT32_MAX);
     }},
    {'c', "count", " N", "Sample every Nth event",
     [](Request& to, Value text) { to.period = number_from(text, 1, INT64_MAX); }},
    {'g', "", "", "Record callchains",
     [](Request& to, Value) { to.call_graph = std::max(to.call_graph, CallGraph::frame_pointers); }},
    {0, "call-graph", " fp|dwarf[,SIZE]|lbr", "By frame pointers, stack dumps (8192 bytes) or the CPU",
     choose_call_graph},
    {0, "user-callchains", "", "Leave the kernel out of callchains",
     add_attr_flags<attr_flag("exclude_callchain_kernel")>},
    {0, "kernel-callchains", "", "Leave user space out of callchains",
     add_attr_flags<attr_flag("exclude_callchain_user")>},
    {0, "all-user", "", "Sample user space only", add_attr_flags<attr_flag("exclude_kernel")>},
    {0, "all-kernel", "", "Sample the kernel only", add_attr_flags<attr_flag("exclude_user")>},
    {'b', "branch-any", "", "Record the last branches",
     [](Request& to, Value) { set_branch_filter(to, "any"); }},
    {'j', "branch-filter", " LIST", "Record some of them, such as any_call,u", set_branch_filter},
    {'d', "data", "", "Record data addresses",
     add_fields<sample_bit("ADDR") | sample_bit("DATA_SRC")>},
    {0, "phys-data", "", "Record physical addresses", add_fields<sample_bit("PHYS_ADDR")>},
    {0, "data-page-size", "", "Record the size of the data's page",
     add_fields<sample_bit("DATA_PAGE_SIZE")>},
    {0, "code-page-size", "", "Record the size of the code's page",
     add_fields<sample_bit("CODE_PAGE_SIZE")>},
    {'W', "weight", "", "Record the cost of each sample", add_fields<sample_bit("WEIGHT_STRUCT")>},
    {'P', "period", "", "Record the period of each sample", add_fields<sample_bit("PERIOD")>},
    {'R', "raw-samples", "", "Record raw data", add_fields<sample_bit("RAW") | sample_bit("CPU")>},
    {0, "transaction", "", "Record transaction flags", add_fields<sample_bit("TRANSACTION")>},
    {0, "sample-cpu", "", "Record the CPU of each sample", add_fields<sample_bit("CPU")>},
    {0, "sample-identifier", "", "Record the event's id in each sample",
     add_fields<sample_bit("IDENTIFIER")>},
    {0, "switch-events", "", "Record context switches",
     [](Request& to, Value) { to.switch_events = true; }},
    {'k', "clockid", " CLOCK", "The clock for times, such as monotonic", set_clock},
    {'p', "pid", " LIST", "Sample these running processes", add_tasks<&Request::processes>},
    {'t', "tid", " LIST", "Sample these running threads", add_tasks<&Request::threads>},
    {'i', "no-inherit", "", "Leave out new threads and children",
     [](Request& to, Value) { to.inherit = false; }},
    {'a', "all-cpus", "", "Sample every task (the default without a command)",
     [](Request& to, Value) { to.all_cpus = true; }},
    {'C', "cpu", " LIST", "Sample only on these CPUs, such as 0-3,8",
     [](Request& to, Value text) { to.cpus = parse_cpu_list(text); }},
    {'o', "output", " FILE|-", "Where to write (perf.data)",
     [](Request& to, Value text) { to.output = text; }},
    {'z', "compression-level", "[=N]", "Compress with zstd, at a level from 1 to 22 (1)",
     [](Request& to, Value text) {
       const u64 level = text.empty() ? 1 : number_from(text, 1, CompressionOptions::kMaxLevel);
       to.compression_level = static_cast<int>(level);
     }},
    {'m', "mmap-pages", " N[B|K|M|G]", "The size of each CPU's ring, in pages or bytes (512K)",
     [](Request& to, Value text) { to.ring_size = size_from(text, page_size()); }},
    {0, "mmap-flush", " N[B|K|M|G]", "The least bytes to drain, up to a quarter of the ring (1)",
     [](Request& to, Value text) { to.least_drain = size_from(text, 1); }},
    {0, "aio", "[=N]", "Go on draining while up to N buffers a ring are written (1)",
     [](Request& to, Value text) {
       to.queued_writes = text.empty() ? 1 : number_from(text, 1, kMostQueuedWrites);
     }},
    {0, "threads", "[=cpu]", "Write a directory, with a file for each ring", set_threads},
    {'r', "realtime", " N", "The real-time priority of draining (1)",
     [](Request& to, Value text) { to.priority = static_cast<int>(number_from(text, 1, 99)); }},
    {'q', "quiet", "", "Print only errors", [](Request& to, Value) { to.quiet = true; }},
    {'T', "timestamp", "", "No effect: samples always have a time", do_nothing},
    {'N', "no-buildid-cache", "", "No effect: there is no cache", do_nothing},
    {'B', "no-buildid", "", "No effect: there is no pass to collect build ids", do_nothing},
    {0, "buildid-mmap", "", "No effect: mappings always have build ids", do_nothing},
    {0, "timestamp-boundary", "", "No effect: the first and last time are always noted", do_nothing},
    {0, "no-bpf-event", "", "No effect: BPF programs are not tracked", do_nothing},
    {'h', "help", "", "Print this", [](Request& to, Value) { to.help = true; }},
});
// clang-format on

// What getopt returns for a switch.
int code_of(const Switch& flag) {
  return flag.letter != 0 ? flag.letter
                          : UINT8_MAX + 1 + static_cast<int>(&flag - kSwitches.data());
}

std::string names_of(const Switch& flag) {
  std::string letter = flag.letter != 0 ? std::string{'-', flag.letter} : "";
  if (*flag.name == '\0') return letter;
  return formatted("{}{}--{}", letter, letter.empty() ? "" : ", ", flag.name);
}

[[noreturn]] void reject(Value word, bool lacks_value) {
  const bool is_letter = optopt != 0 && !word.starts_with("--");
  const std::string flag =
      is_letter ? std::string{'-', static_cast<char>(optopt)} : printable(take_until(word, '='));
  if (lacks_value) fail(kUsageError, flag + " needs a value", kSeeHelp);
  if (!kOnlyInPerf.contains(" " + flag + " ")) {
    fail(kUsageError, "unknown flag " + flag, kSeeHelp);
  }
  fail(kUsageError, flag + " is a flag of perf record that perfref does not have", kSeeHelp);
}

// The flags as getopt wants them. "+" stops at the command, and ":" leaves the messages to us.
struct Syntax {
  Syntax() {
    for (const Switch& flag : kSwitches) {
      if (flag.letter != 0)
        (letters += flag.letter).append(static_cast<size_t>(flag.argument()), ':');
      if (*flag.name != '\0') names.push_back({flag.name, flag.argument(), nullptr, code_of(flag)});
    }
    names.emplace_back();
  }

  std::string letters = "+:";
  std::vector<option> names;
};

}  // namespace

RecordRequest parse_record_flags(int argc, char** argv) {
  Request request;
  request.command_line.assign(argv, argv + argc);
  const Syntax syntax;
  for (optind = 2; optind < argc;) {
    const Value word = argv[optind];
    const int code = getopt_long(argc, argv, syntax.letters.c_str(), syntax.names.data(), nullptr);
    if (code == -1) break;
    const auto* flag = std::ranges::find(kSwitches, code, code_of);
    if (flag == kSwitches.end()) reject(word, code == ':');
    Value text = optarg != nullptr ? optarg : "";
    // perf would take the 3 of "-z 3" for the command.
    const bool may_take_next = flag->argument() == optional_argument && optarg == nullptr;
    if (may_take_next && optind < argc && parse_number(argv[optind])) text = argv[optind++];
    if (Status applied = attempt([&] { flag->apply(request, text); }); !applied) {
      fail(kUsageError, names_of(*flag) + ": " + applied.error().message, applied.error().cause);
    }
  }
  request.command.assign(argv + optind, argv + argc);
  return request;
}

std::string record_help() {
  std::string text =
      "Record a command, with perf's flags\nUsage: perfref record [OPTIONS] [--] "
      "[COMMAND...]\n\nOptions:\n";
  for (const Switch& flag : kSwitches) {
    text += formatted("  {:<36}{}\n", names_of(flag).append(flag.placeholder), flag.help);
  }
  return text;
}

}  // namespace perfref
