#include "corpus/conform/scenarios.h"

namespace perfref::conform {
namespace {

constexpr std::string_view kEachPage =
    "A process, its thread and its child each touch their own pages. Each page is one sample.";
constexpr std::string_view kKilled =
    "After SIGKILL, what had been drained from the ring is there for any reader.";
constexpr std::string_view kLimited =
    "When the file can grow no more, the recorder says that it failed, and what it had written is "
    "there for any reader.";

// clang-format off
constexpr auto kScenarios = std::to_array<Scenario>({
    {"pages/file", kEachPage, "family", 900},
    {"pages/pipe", kEachPage, "family", 900, "", "pipe"},
    {"pages/directory", kEachPage, "family", 900, "--threads", "directory"},
    {"pages/file-zstd", kEachPage, "family", 900, "-z", "zstd"},
    {"pages/pipe-zstd", kEachPage, "family", 900, "-z", "pipe zstd"},
    {"pages/directory-zstd", kEachPage, "family", 900, "--threads -z", "directory zstd"},

    {"fields/cpus", "The workload pins itself to each CPU in turn, and each sample names that CPU.",
     "tour", 512, "--sample-cpu"},
    {"fields/mappings", "Each mapping of code has its address, length, offset and file.",
     "mappings", 3},
    {"fields/callchains", "Each callchain holds the return address that was on the stack.",
     "family", 300, "-g", "callchains"},
    {.id = "fields/stacks", .reason = "Each stack dump holds what was on the stack just then.",
     .mode = "noise", .amount = 50, .flags = "--call-graph dwarf,1024", .needs = "stack-dumps"},

    {"tasks/many-threads", "Each of many threads has its FORK, its sample and its EXIT.",
     "threads", 200},
    {"tasks/short-lived-children", "A child that lives for microseconds has its FORK, its name, "
     "its sample and its EXIT.", "children", 50},

    {.id = "counts/period", .reason = "With a period of 10, every tenth page is a sample.",
     .mode = "pinned", .amount = 2000, .flags = "-e page-faults:u -c 10", .samples = 200},
    {.id = "counts/two-events", .reason = "Two events that share a ring each get every page.",
     .mode = "touch", .amount = 500, .flags = "-e page-faults:u -e minor-faults:u -c 1",
     .events = 2},
    {.id = "counts/breakpoint", .reason = "Each store to a watched byte is one sample.",
     .mode = "store", .amount = 1234, .flags = "-e mem:0x30000000/1:w:u -c 1",
     .needs = "breakpoints", .samples = 1234},

    {.id = "losses/tiny-ring", .reason = "A ring of one page wraps a hundred times. Each sample is "
     "there, or is declared lost.",
     .mode = "touch", .amount = 9000, .flags = "-m 1", .may_overflow = true},
    {.id = "losses/stalled", .reason = "The recorder is stopped while its ring overflows. It "
     "declares what it lost.",
     .mode = "pinned", .amount = 9000, .flags = "-m 4", .ending = Ending::after_stall,
     .may_overflow = true},

    {.id = "compression/noisy-stacks", .reason = "Stacks that hardly compress make zstd blocks that "
     "outgrow a record. The file stays readable.",
     .mode = "noise", .amount = 100, .flags = "-z --call-graph dwarf", .needs = "zstd stack-dumps",
     .may_overflow = true, .tries = 6},
    {.id = "compression/last-flush", .reason = "The last flush is larger than a record. None of it "
     "is lost.",
     .mode = "random", .amount = 3, .flags = "-z --call-graph dwarf,65528",
     .needs = "zstd stack-dumps", .may_overflow = true, .tries = 12},

    {"stop/sigint", "Ctrl-C gives a whole recording.", "linger", 300, "", "", Ending::sigint},
    {"stop/sigint-zstd", "Ctrl-C gives a whole compressed recording.",
     "linger", 300, "-z", "zstd", Ending::sigint},
    {"stop/sigterm", "SIGTERM gives a whole recording.", "linger", 300, "", "", Ending::sigterm},
    {"stop/kill-9", kKilled, "linger", 10000, "-m 16", "", Ending::sigkill, true},
    {"stop/kill-9-zstd", kKilled, "linger", 10000, "-m 16 -z", "zstd", Ending::sigkill, true},
    {"stop/size-limit", kLimited, "pinned", 20000, "-m 16", "", Ending::size_limit, true},
    {"stop/size-limit-zstd", kLimited, "noise", 600, "-m 16 -z --call-graph dwarf,1024",
     "zstd stack-dumps", Ending::size_limit, true},
});
// clang-format on

}  // namespace

std::span<const Scenario> scenarios() { return kScenarios; }

}  // namespace perfref::conform
