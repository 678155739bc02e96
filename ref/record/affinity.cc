#include "perfref/record/affinity.h"

#include <sched.h>

#include <array>
#include <set>
#include <thread>

#include "perfref/base/result.h"
#include "perfref/base/scanning.h"

namespace perfref {
namespace {

// One cpu_set_t holds 1024, which is fewer than a kernel may be built for.
constexpr size_t kMostCpus = 16384;
using CpuMask = std::array<cpu_set_t, kMostCpus / CPU_SETSIZE>;

class ThreadAffinity final : public Affinity {
 public:
  [[nodiscard]] CpuList allowed() const override {
    CpuMask mask{};
    if (sched_getaffinity(0, sizeof mask, mask.data()) != 0) fail_system("read the CPU affinity");
    CpuList cpus;
    for (size_t cpu = 0; cpu < kMostCpus; ++cpu) {
      if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.push_back(static_cast<int>(cpu));
    }
    return cpus;
  }

  bool allow(const CpuList& cpus) override {
    CpuMask mask{};
    for (const int cpu : cpus) CPU_SET_S(static_cast<size_t>(cpu), sizeof mask, mask.data());
    return sched_setaffinity(0, sizeof mask, mask.data()) == 0;
  }
};

class SavedAffinity {
 public:
  explicit SavedAffinity(Affinity& affinity) : affinity_(&affinity), cpus_(affinity.allowed()) {}
  SavedAffinity(const SavedAffinity&) = delete;
  SavedAffinity& operator=(const SavedAffinity&) = delete;
  ~SavedAffinity() { affinity_->allow(cpus_); }

 private:
  Affinity* affinity_;
  CpuList cpus_;
};

}  // namespace

CpuList parse_cpu_list(std::string_view text) {
  std::set<int> cpus;
  std::string_view rest = text;
  do {
    std::string_view range = take_until(rest, ',');
    const bool single = !range.contains('-');
    const std::optional<u64> first = parse_number(take_until(range, '-'));
    const std::optional<u64> last = single ? first : parse_number(range);
    if (!first || !last || *first > *last || *last >= kMostCpus) {
      fail(kUsageError, quote(text) + " is not a list of CPUs", "Write it like 0-3,8.");
    }
    for (u64 cpu = *first; cpu <= *last; ++cpu) cpus.insert(static_cast<int>(cpu));
  } while (!rest.empty());
  return {cpus.begin(), cpus.end()};
}

CpuList online_cpus() {
  const std::string list = first_line_of("/sys/devices/system/cpu/online");
  return list.empty() ? thread_affinity().allowed() : parse_cpu_list(list);
}

Affinity& thread_affinity() {
  static ThreadAffinity affinity;
  return affinity;
}

void visit_cpus(const CpuList& cpus, Affinity& affinity, const std::function<void(size_t)>& work) {
  const SavedAffinity saved(affinity);
  for (size_t index = 0; index < cpus.size(); ++index) {
    affinity.allow({cpus[index]});
    work(index);
  }
}

void visit_cpus_at_once(const CpuList& cpus, Affinity& affinity,
                        const std::function<void(size_t)>& work) {
  std::vector<std::jthread> visitors;
  visitors.reserve(cpus.size());
  for (size_t index = 0; index < cpus.size(); ++index) {
    visitors.emplace_back([&, index] {
      affinity.allow({cpus[index]});
      work(index);
    });
  }
}

}  // namespace perfref
