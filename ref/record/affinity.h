// CPUs, and running on one after another.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

namespace perfref {

using CpuList = std::vector<int>;  // Ascending.

// Takes the kernel's notation, such as "0-3,8". Throws a Failure for anything else.
CpuList parse_cpu_list(std::string_view text);
CpuList online_cpus();

// Where a thread may run.
class Affinity {
 public:
  virtual ~Affinity() = default;
  [[nodiscard]] virtual CpuList allowed() const = 0;
  // False if the system refuses, as it does for CPUs outside the thread's cpuset.
  virtual bool allow(const CpuList& cpus) = 0;
};

Affinity& thread_affinity();  // Of whichever thread calls it.

// Calls `work` with the index of each CPU while running on it, and then restores the affinity.
// The kernel changes an event on the event's own CPU: from any other, each system call has to
// interrupt that CPU and wait. Where moving is refused, the work is done from afar.
void visit_cpus(const CpuList& cpus, Affinity& affinity,
                const std::function<void(std::size_t)>& work);

// The same on all CPUs at once, with a thread for each. `work` must not throw.
void visit_cpus_at_once(const CpuList& cpus, Affinity& affinity,
                        const std::function<void(std::size_t)>& work);

}  // namespace perfref
