// A program whose events are known in advance.
#include "workload.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <random>
#include <string_view>
#include <thread>

namespace {

const auto kPage = static_cast<size_t>(sysconf(_SC_PAGESIZE));

char* map_arena(size_t pages) {
  void* wanted = reinterpret_cast<void*>(perfref::workload::kArena);  // NOLINT(*-int-to-ptr)
  void* arena =
      mmap(wanted, pages * kPage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (arena != wanted) std::abort();
  madvise(arena, pages * kPage, MADV_NOHUGEPAGE);
  return static_cast<char*>(arena);
}

}  // namespace

// These have C names, for tests to look for in reports.
extern "C" {

[[gnu::noinline]] void workload_spin(size_t milliseconds) {
  while (static_cast<size_t>(std::clock()) < milliseconds * (CLOCKS_PER_SEC / 1000)) {
    for (volatile int turn = 0; turn < 100000;) turn = turn + 1;
  }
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

void touch(size_t pages) { workload_touch(map_arena(pages), pages); }

void family(size_t pages) {
  char* arena = map_arena(pages);
  const size_t share = pages / 3;
  if (fork() == 0) {
    workload_touch(arena, share);
    _exit(0);
  }
  const std::jthread thread(workload_touch, arena + share * kPage, share);
  workload_touch(arena + 2 * share * kPage, pages - 2 * share);
  wait(nullptr);
}

void store(size_t times) {
  volatile char* arena = map_arena(1);
  for (size_t time = 0; time < times; ++time) *arena = 1;
}

// zstd can shrink this by just a quarter, so its output outgrows a record.
void noise(size_t pages) {
  char* arena = map_arena(pages);
  std::mt19937 random;
  std::array<volatile char, 16384> stack{};
  for (size_t page = 0; page < pages; ++page) {
    for (volatile char& byte : stack) byte = static_cast<char>(random() % 64);
    workload_touch(arena + page * kPage, 1);
  }
}

// Reading maps the zero page, which is the cheapest fault there is.
void faults(size_t count) {
  constexpr size_t kPages = 256;
  char* arena = map_arena(kPages);
  std::minstd_rand random;
  for (size_t fault = 0; fault < count; ++fault) {
    if (fault % kPages == 0) madvise(arena, kPages * kPage, MADV_DONTNEED);
    workload_descend(arena + fault % kPages * kPage, random(), 5);
  }
}

void linger(size_t pages) {
  touch(pages);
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
    {"family", family, "the same, shared with a thread and a child process"},
    {"noise", noise, "the same, under stacks of six random bits a byte"},
    {"linger", linger, "the same, then says \"ready\" and sleeps for a minute"},
    {"stubborn", stubborn, "lingers, and ignores SIGINT and SIGTERM"},
    {"store", store, "writes N times to one byte"},
    {"faults", faults, "takes N page faults quickly, about 8 calls deep"},
});

}  // namespace

int main(int argc, char** argv) {
  for (const Mode& mode : kModes) {
    if (argc != 3 || std::string_view(argv[1]) != mode.name) continue;
    mode.run(std::strtoul(argv[2], nullptr, 10));
    return 0;
  }
  std::fprintf(stderr, "Usage: perfref-workload MODE N\n");
  for (const Mode& mode : kModes) std::fprintf(stderr, "  %-10s%s\n", mode.name, mode.help);
  return 2;
}
