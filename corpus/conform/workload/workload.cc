// A program whose events are known in advance.
#include "workload.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <random>
#include <string_view>
#include <thread>
#include <vector>

namespace {

using namespace perfref::workload;

const auto kPage = static_cast<size_t>(sysconf(_SC_PAGESIZE));

int notes = -1;

char* place(std::uintptr_t address) {
  return reinterpret_cast<char*>(address);  // NOLINT(*-int-to-ptr)
}

char* map_arena(size_t pages) {
  char* arena = place(kArena);
  if (mmap(arena, pages * kPage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) !=
      arena) {
    std::abort();
  }
  madvise(arena, pages * kPage, MADV_NOHUGEPAGE);
  return arena;
}

std::vector<size_t> allowed_cpus() {
  cpu_set_t set;
  if (sched_getaffinity(0, sizeof set, &set) != 0) std::abort();
  std::vector<size_t> cpus;
  for (size_t cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &set)) cpus.push_back(cpu);
  }
  return cpus;
}

thread_local int pinned_cpu = -1;

void pin(size_t cpu) {
  cpu_set_t set{};
  CPU_SET(cpu, &set);
  if (sched_setaffinity(0, sizeof set, &set) != 0) std::abort();
  pinned_cpu = static_cast<int>(cpu);
}

}  // namespace

// These have C names, for tests to look for in reports.
extern "C" {

[[gnu::noinline]] void workload_spin(size_t milliseconds) {
  while (static_cast<size_t>(std::clock()) < milliseconds * (CLOCKS_PER_SEC / 1000)) {
    for (volatile int turn = 0; turn < 100000;) turn = turn + 1;
  }
}

// Each turn is two instructions, of which one is a branch.
[[gnu::noinline]] void workload_loop(size_t turns) {
#if defined(__x86_64__) || defined(__i386__)
  asm volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
#elif defined(__aarch64__)
  asm volatile("1: subs %0, %0, 1; b.ne 1b" : "+r"(turns) : : "cc");
#else
  do asm volatile("" : "+r"(turns));
  while (--turns != 0);
#endif
}

[[gnu::noinline]] void workload_touch(volatile char* first, size_t pages) {
  for (size_t page = 0; page < pages; ++page) first[page * kPage] = 1;
}

// Each bit of the path chooses a call site, so that callchains differ.
[[gnu::noinline]] int workload_descend(const volatile char* page, size_t path, int depth) {
  if (depth == 0) return *page;
  if (path % 2 == 0) return workload_descend(page, path / 2, depth - 1) + 1;
  return workload_descend(page, path / 3, depth - 1) * 2;
}
}

namespace {

[[gnu::noinline]] void visit(size_t first_page, size_t pages) {
  const Note note{getpid(),
                  gettid(),
                  pinned_cpu,
                  first_page,
                  pages,
                  reinterpret_cast<std::uintptr_t>(&workload_touch),
                  reinterpret_cast<std::uintptr_t>(__builtin_return_address(0))};
  if (notes >= 0 && write(notes, &note, sizeof note) < 0) std::abort();
  workload_touch(place(kArena) + first_page * kPage, pages);
}

void touch(size_t pages) {
  map_arena(pages);
  visit(0, pages);
}

// All of its samples pass through one counter and one ring.
void pinned(size_t pages) {
  pin(static_cast<size_t>(sched_getcpu()));
  touch(pages);
}

void family(size_t pages) {
  map_arena(pages);
  const size_t share = pages / 3;
  if (fork() == 0) {
    visit(0, share);
    _exit(0);
  }
  const std::jthread thread([=] { visit(share, share); });
  visit(2 * share, pages - 2 * share);
  wait(nullptr);
}

void threads(size_t pages) {
  map_arena(pages);
  std::vector<std::jthread> running;
  running.reserve(pages);
  for (size_t page = 0; page < pages; ++page) running.emplace_back([=] { visit(page, 1); });
}

void children(size_t pages) {
  map_arena(pages);
  for (size_t page = 0; page < pages; ++page) {
    if (fork() == 0) {
      prctl(PR_SET_NAME, kChildName);
      visit(page, 1);
      _exit(0);
    }
    wait(nullptr);
  }
}

void tour(size_t pages) {
  map_arena(pages);
  const std::vector<size_t> cpus = allowed_cpus();
  for (size_t page = 0; page < pages; ++page) {
    pin(cpus[page % cpus.size()]);
    visit(page, 1);
  }
}

void mappings(size_t pages) {
  const int self = open("/proc/self/exe", O_RDONLY);
  for (size_t page = 0; page < pages; ++page) {
    char* wanted = place(kMappings + page * kMappingStride);
    const auto offset = static_cast<off_t>(page * kPage);
    if (mmap(wanted, kPage, PROT_READ | PROT_EXEC, MAP_PRIVATE, self, offset) != wanted)
      std::abort();
  }
  touch(pages);
}

void store(size_t times) {
  volatile char* arena = map_arena(1);
  for (size_t time = 0; time < times; ++time) *arena = 1;
}

// The pause lets a recorder catch up with the program's start, so that its ring has room for these.
// Nothing follows them, so they are the last thing that it compresses.
template <size_t Bytes, std::uint64_t Mask>
void noise(size_t pages) {
  pin(static_cast<size_t>(sched_getcpu()));
  map_arena(pages);
  std::mt19937_64 random;
  std::array<volatile std::uint64_t, Bytes / 8> stack{};
  visit(0, 0);
  usleep(100'000);
  for (size_t page = 0; page < pages; ++page) {
    for (volatile std::uint64_t& word : stack) word = random() & Mask;
    stack[0] = kStamp + page;
    visit(page, 1);
  }
  _exit(0);
}

constexpr size_t kFaultPages = 256;

// Reading maps the zero page, which is the cheapest fault there is.
void take_faults(char* pages, size_t count) {
  std::minstd_rand random;
  for (size_t fault = 0; fault < count; ++fault) {
    if (fault % kFaultPages == 0) madvise(pages, kFaultPages * kPage, MADV_DONTNEED);
    workload_descend(pages + fault % kFaultPages * kPage, random(), 5);
  }
}

void faults(size_t count) { take_faults(map_arena(kFaultPages), count); }

void burst(size_t count) {
  const std::vector<size_t> cpus = allowed_cpus();
  char* arena = map_arena(cpus.size() * kFaultPages);
  const auto start = std::chrono::steady_clock::now();
  std::vector<std::jthread> running;
  running.reserve(cpus.size());
  for (size_t i = 0; i < cpus.size(); ++i) {
    running.emplace_back([&, i] {
      pin(cpus[i]);
      take_faults(arena + i * kFaultPages * kPage, (count + i) / cpus.size());
    });
  }
  running.clear();
  std::printf("%f\n",
              std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

void calls(size_t count) {
  for (size_t call = 0; call < count; ++call) getppid();
}

std::atomic<bool> told_to_go = false;

void get_ready() {
  std::signal(SIGUSR1, [](int) { told_to_go = true; });
  std::fprintf(stderr, "ready\n");
}

void pair(size_t pages) {
  map_arena(pages);
  const auto take_half = [=](size_t half) {
    while (!told_to_go) usleep(1000);
    visit(half * (pages / 2), pages / 2);
  };
  const std::jthread second(take_half, 1);
  get_ready();
  take_half(0);
}

void run_leg(size_t pages) {
  static std::atomic<size_t> taken = 0;
  static std::atomic<size_t> touched = 0;
  if (const size_t page = told_to_go ? taken++ : pages; page < pages) {
    visit(page, 1);
    if (++touched == pages) _exit(0);
  }
  usleep(3000);
  std::thread(run_leg, pages).detach();
}

void relay(size_t pages) {
  map_arena(pages);
  for (int team = 0; team < 8; ++team) std::thread(run_leg, pages).detach();
  get_ready();
  while (true) pause();
}

void brood(size_t milliseconds) {
  map_arena(1);
  std::signal(SIGCHLD, SIG_IGN);
  for (get_ready(); !told_to_go; usleep(1000)) {
    if (fork() != 0) continue;
    std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
    visit(0, 1);
    _exit(0);
  }
}

void linger(size_t pages) {
  pinned(pages);
  std::fprintf(stderr, "ready\n");
  sleep(60);
}

void stubborn(size_t pages) {
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGTERM, SIG_IGN);
  linger(pages);
}

struct Mode {
  const char* name;
  void (*run)(size_t);
  const char* help;
};

constexpr auto kModes = std::to_array<Mode>({
    {"spin", workload_spin, "uses N milliseconds of CPU time"},
    {"touch", touch, "writes once to each of N pages"},
    {"pinned", pinned, "the same, on one CPU"},
    {"tour", tour, "the same, moving to the next CPU for each"},
    {"family", family, "the same, shared with a thread and a child process"},
    {"threads", threads, "the same, with a thread for each"},
    {"children", children, "the same, with a child process for each"},
    {"mappings", mappings, "the same, after mapping as many pages of its own file"},
    // zstd can shrink this by just a quarter, so its output outgrows a record.
    {"noise", noise<16384, 0x3f3f'3f3f'3f3f'3f3f>,
     "the same, under 16 KiB of stack with six random bits a byte"},
    {"random", noise<65536, UINT64_MAX>, "the same, under 64 KiB of random stack"},
    {"linger", linger, "the same, on one CPU, then says \"ready\" and sleeps for a minute"},
    {"stubborn", stubborn, "lingers, and ignores SIGINT and SIGTERM"},
    {"pair", pair, "says \"ready\"; after SIGUSR1, two threads each write to half of N pages"},
    {"relay", relay, "the same, by threads that each start another and end, all the time"},
    {"brood", brood,
     "says \"ready\"; until SIGUSR1, starts children that write to a page after N ms"},
    {"loop", workload_loop, "runs N turns of a loop of two instructions"},
    {"calls", calls, "calls getppid N times"},
    {"store", store, "writes N times to one byte"},
    {"faults", faults, "takes N page faults quickly, about 8 calls deep"},
    {"burst", burst, "the same, shared among all CPUs, and prints the seconds that it took"},
});

}  // namespace

int main(int argc, char** argv) {
  for (const Mode& mode : kModes) {
    if (argc < 3 || argc > 4 || std::string_view(argv[1]) != mode.name) continue;
    if (argc == 4) notes = open(argv[3], O_WRONLY | O_CREAT | O_APPEND, 0600);
    mode.run(std::strtoul(argv[2], nullptr, 10));
    return 0;
  }
  std::fprintf(stderr, "Usage: perfref-workload MODE N [FILE OF NOTES]\n");
  for (const Mode& mode : kModes) std::fprintf(stderr, "  %-10s%s\n", mode.name, mode.help);
  return 2;
}
