// The sysfs and tracefs of machines that the tests may not be running on.
#pragma once

#include "perfref/record/event_names.h"
#include "support.h"

namespace perfref::test {

class MadeUpMachine {
 public:
  enum class Cores : u8 { alike, hybrid };

  explicit MadeUpMachine(Cores cores = Cores::alike) {
    if (cores == Cores::alike) {
      add_core("cpu", "4");
    } else {
      add_core("cpu_core", "4");
      add_core("cpu_atom", "10");
      add(kPmus + "cpu_core/cpus", "0-3");
      add(kPmus + "cpu_atom/cpus", "4-7");
    }
    add(kPmus + "imc/type", "17");
    add(kPmus + "imc/cpumask", "0");
    add(kPmus + "imc/format/event", "config:0-7");
    add(kPmus + "imc/format/bank", "config2:8-11");
    add(kPmus + "imc/format/filter", "config3:0-63");
    add(kPmus + "imc/events/reads", "event=0x04,bank=?");
    add(kPmus + "imc/events/reads.unit", "MiB");
    add("tracing/events/sched/sched_switch/id", "300");
    add("tracing/events/sched/sched_wakeup/id", "301");
    add("tracing/events/sched/enable", "0");
    add("tracing/events/irq/up/id", "302");
  }

  [[nodiscard]] const Path& sysfs() const { return root_.path(); }
  [[nodiscard]] EventSources sources() const { return {pmus_in(root_ / kPmus), root_ / "tracing"}; }

 private:
  static inline const std::string kPmus = "bus/event_source/devices/";

  void add_core(const std::string& name, const char* type) const {
    const std::string pmu = kPmus + name;
    add(pmu + "/type", type);
    add(pmu + "/format/event", "config:0-7,32-35");
    add(pmu + "/format/umask", "config:8-15");
    add(pmu + "/format/edge", "config:18");
    add(pmu + "/format/ldlat", "config1:0-15");
    add(pmu + "/events/slow-loads", "event=0xcd,umask=0x1,ldlat=3");
  }

  void add(const std::string& name, const std::string& line) const {
    create_directories(Path(root_ / name).parent_path());
    write_file(root_ / name, line + "\n");
  }

  TempDir root_;
};

}  // namespace perfref::test
