// `perfref record`. Its flags are perf's, whose syntax is that of getopt: a value may be optional,
// and the first word that is not a flag starts the command.
#include <fmt/core.h>
#include <getopt.h>

#include <set>

#include "perfref/cli/commands.h"
#include "perfref/cli/terminal.h"
#include "perfref/file/compressor.h"
#include "perfref/record/recorder.h"
#include "perfref/record/ring.h"
#include "perfref/record/text.h"

namespace perfref::cli {
namespace {

constexpr u64 kLargestStackDump = 65528;
constexpr u64 kLargestSize = 1024 * kMiB;
constexpr u64 kMostQueuedWrites = 4;
constexpr const char* kSeeHelp = "perfref record --help lists the flags.";

constexpr std::string_view kOnlyInPerf =
    " -b -D -G -I -P -R -S -W -i -j -k -n -p -r -s -t -u -v --affinity --all-cgroups --all-kernel"
    " --all-user --aux-sample --branch-any --branch-filter --buildid-all --buildid-mmap --cgroup"
    " --clockid --code-page-size --control --data-page-size --debuginfod --delay --dry-run"
    " --exclude-perf --filter --group --intr-regs --kcore --kernel-callchains --max-size"
    " --namespaces --no-buffering --no-inherit --no-samples --num-thread-synthesize --off-cpu"
    " --overwrite --per-thread --period --phys-data --pid --proc-map-timeout --raw-samples"
    " --realtime --running-time --sample-identifier --snapshot --stat --strict-freq"
    " --switch-events --switch-max-files --switch-output --switch-output-event --synth"
    " --tail-synthesize --tid --timestamp-boundary --timestamp-filename --transaction --uid"
    " --user-callchains --user-regs --verbose --vmlinux --weight ";

struct Request : RecordOptions {
  bool quiet = false;
  bool help = false;
};

using Value = std::string_view;

u64 number_from(Value text, u64 least, u64 most) {
  const std::optional<u64> number = parse_number(text);
  if (number && *number >= least && *number <= most) return *number;
  fail(kUsageError, fmt::format("{} is not a number from {} to {}", quote(text), least, most));
}

// A number of `unit`s, unless it ends in a unit of its own.
size_t size_from(Value text, u64 unit) {
  if (const size_t power = text.empty() ? Value::npos : Value("BKMG").find(text.back());
      power != Value::npos) {
    unit = u64{1} << (10 * power);
    text.remove_suffix(1);
  }
  return static_cast<size_t>(number_from(text, 1, kLargestSize / unit) * unit);
}

void set_call_graph(Request& to, Value text) {
  if (text == "fp") {
    to.call_graph = CallGraph::frame_pointers;
  } else if (Value size = text; take_until(size, ',') == "dwarf") {
    to.call_graph = CallGraph::stack_dumps;
    if (!size.empty())
      to.stack_dump_size = static_cast<u32>(number_from(size, 1, kLargestStackDump));
  } else {
    fail(kUsageError, quote(text) + " is not supported", "Give fp, dwarf or dwarf,SIZE.");
  }
}

void set_threads(Request& to, Value text) {
  if (!text.empty() && text != "cpu") fail(kUsageError, "only a thread for each cpu is supported");
  to.directory = true;
}

void ignore(Request& /*to*/, Value /*text*/) {}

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
    {'e', "event", " LIST", "Events to sample, such as cpu-clock:u,mem:0x1000/8:w",
     [](Request& to, Value text) { to.events.emplace_back(text); }},
    {'F', "freq", " HZ|max", "Samples a second (4000)",
     [](Request& to, Value text) {
       to.frequency = text == "max" ? Request::kHighestFrequency : number_from(text, 1, INT32_MAX);
     }},
    {'c', "count", " N", "Sample every Nth event",
     [](Request& to, Value text) { to.period = number_from(text, 1, INT64_MAX); }},
    {'g', "", "", "Record callchains",
     [](Request& to, Value) { to.call_graph = std::max(to.call_graph, CallGraph::frame_pointers); }},
    {0, "call-graph", " fp|dwarf[,SIZE]", "By frame pointers, or by stack dumps (8192 bytes)",
     set_call_graph},
    {'d', "data", "", "Record data addresses",
     [](Request& to, Value) { to.data_addresses = true; }},
    {0, "sample-cpu", "", "Record the CPU of each sample",
     [](Request& to, Value) { to.sample_cpu = true; }},
    {'a', "all-cpus", "", "Sample every task (the default without a command)",
     [](Request& to, Value) { to.all_cpus = true; }},
    {'C', "cpu", " LIST", "Sample every task on these CPUs, such as 0-3,8",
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
    {'q', "quiet", "", "Print only errors", [](Request& to, Value) { to.quiet = true; }},
    {'T', "timestamp", "", "No effect: samples always have a time", ignore},
    {'N', "no-buildid-cache", "", "No effect: there is no cache", ignore},
    {'B', "no-buildid", "", "No effect: there is no pass to collect build ids", ignore},
    {0, "no-bpf-event", "", "No effect: BPF programs are not tracked", ignore},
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
  return fmt::format("{}{}--{}", letter, letter.empty() ? "" : ", ", flag.name);
}

std::string help() {
  std::string text = "Usage: perfref record [FLAGS] [--] [COMMAND...]\n\n";
  for (const Switch& flag : kSwitches) {
    text += fmt::format("  {:<31}{}\n", names_of(flag).append(flag.placeholder), flag.help);
  }
  return text;
}

[[noreturn]] void reject(Value word, bool lacks_value) {
  const bool is_letter = optopt != 0 && !word.starts_with("--");
  const std::string flag =
      is_letter ? std::string{'-', static_cast<char>(optopt)} : printable(take_until(word, '='));
  if (lacks_value) fail(kUsageError, flag + " needs a value", kSeeHelp);
  if (kOnlyInPerf.find(" " + flag + " ") == Value::npos) {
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

Request parse(int argc, char** argv) {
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

}  // namespace

int run_record(int argc, char** argv) {
  Request request = parse(argc, argv);
  if (request.help) {
    print(help());
    return kExitFine;
  }
  // Each event may give the same notice.
  request.notify = [&, said = std::set<std::string>()](const std::string& text) mutable {
    if (!request.quiet && said.insert(text).second) print_aside("perfref: " + text + "\n");
  };
  const RecordSummary summary = must(record(request));
  request.notify(fmt::format(
      "{}, {} lost, {} bytes in, {} bytes written to {}, ratio {:.2f}",
      counted(summary.samples, "sample"), summary.lost, summary.bytes_in, summary.bytes_written,
      printable(request.output.native()),
      static_cast<double>(summary.bytes_in) / static_cast<double>(summary.bytes_written)));
  return summary.exit_status;
}

}  // namespace perfref::cli
