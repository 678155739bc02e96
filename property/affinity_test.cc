#include "perfref/record/affinity.h"

#include <gmock/gmock.h>
#include <sched.h>

#include "expect_always.h"
#include "perfref/base/result.h"

namespace perfref {
namespace {

using testing::ElementsAre;

// A thread that starts out free to run anywhere in its cpuset.
class MadeUpMachine final : public Affinity {
 public:
  explicit MadeUpMachine(const CpuList& cpuset) : cpuset_(cpuset), allowed_(cpuset) {}

  [[nodiscard]] CpuList allowed() const override { return allowed_; }
  bool allow(const CpuList& cpus) override {
    ++moves;
    if (std::ranges::includes(cpuset_, cpus)) allowed_ = cpus;
    return allowed_ == cpus;
  }

  size_t moves = 0;

 private:
  CpuList cpuset_;
  CpuList allowed_;
};

TEST(CpuList, TakesTheKernelsNotation) {
  EXPECT_THAT(parse_cpu_list("8,0-2,2,4095"), ElementsAre(0, 1, 2, 8, 4095));
  for (const char* text : {"", ",", "1-", "-1", "3-1", "a", "1,,2", "1-2-3", "0-99999999999"}) {
    EXPECT_FALSE(attempt([&] { return parse_cpu_list(text); })) << text;
  }
}

TEST(VisitCpus, MovesOnceToEachCpuAndThenBack) {
  for (const char* topology : {"0", "0-93", "0-3,64-67,1023-1025", "0-4095"}) {
    const CpuList cpus = parse_cpu_list(topology);
    MadeUpMachine machine(cpus);
    size_t visits = 0;
    visit_cpus(cpus, machine, [&](size_t index) {
      EXPECT_EQ(index, visits++);
      EXPECT_THAT(machine.allowed(), ElementsAre(cpus[index]));
    });
    EXPECT_EQ(visits, cpus.size());
    EXPECT_EQ(machine.moves, cpus.size() + 1);
    EXPECT_EQ(machine.allowed(), cpus);
  }
}

TEST(VisitCpus, DoesEachCpusWorkOnThatCpuWhateverIsOfflineOrForbidden) {
  test::expect_always([] {
    CpuList online{0};
    CpuList cpuset{0};
    std::string list = "0";
    int cpu = 0;
    for (const u8 choice : *rc::gen::arbitrary<Buffer>()) {
      cpu += 1 + choice / 8;  // Those between are offline.
      online.push_back(cpu);
      list += "," + std::to_string(cpu);
      if (choice % 4 != 3) cpuset.push_back(cpu);
    }
    MadeUpMachine machine(cpuset);
    CpuList visited;
    visit_cpus(parse_cpu_list(list), machine, [&](size_t index) {
      visited.push_back(online.at(index));
      RC_ASSERT(std::ranges::binary_search(cpuset, visited.back()) ==
                (machine.allowed() == CpuList{visited.back()}));
    });
    RC_ASSERT(visited == online);
    RC_ASSERT(machine.moves == online.size() + 1);
    RC_ASSERT(machine.allowed() == cpuset);
  });
}

TEST(VisitCpus, WorksFromAfarOutsideTheCpuset) {
  MadeUpMachine machine({1, 2});
  std::vector<CpuList> places;
  visit_cpus({0, 1, 2, 3}, machine, [&](size_t) { places.push_back(machine.allowed()); });
  EXPECT_EQ(places, (std::vector<CpuList>{{1, 2}, {1}, {2}, {2}}));
  EXPECT_THAT(machine.allowed(), ElementsAre(1, 2));
}

TEST(VisitCpus, RestoresTheAffinityAfterAFailure) {
  MadeUpMachine machine({0, 1});
  const auto failing = [](size_t) { fail(kSystemError, "refused"); };
  EXPECT_FALSE(attempt([&] { visit_cpus({0, 1}, machine, failing); }));
  EXPECT_THAT(machine.allowed(), ElementsAre(0, 1));
}

TEST(VisitCpus, MovesTheRealThread) {
  const CpuList cpus = thread_affinity().allowed();
  CpuList visited;
  visit_cpus(cpus, thread_affinity(), [&](size_t) { visited.push_back(sched_getcpu()); });
  EXPECT_EQ(visited, cpus);
  EXPECT_EQ(thread_affinity().allowed(), cpus);
  std::ranges::fill(visited, -1);
  visit_cpus_at_once(cpus, thread_affinity(),
                     [&](size_t index) { visited[index] = sched_getcpu(); });
  EXPECT_EQ(visited, cpus);
}

}  // namespace
}  // namespace perfref
