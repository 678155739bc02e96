#include "perfref/record/event_set.h"

#include <fcntl.h>

#include <mutex>

#include "support.h"

namespace perfref::test {
namespace {

// Moves nothing, and notes the CPUs that a thread went to while their descriptor was still open.
class MoveWatcher final : public Affinity {
 public:
  [[nodiscard]] CpuList allowed() const override { return {}; }
  bool allow(const CpuList& cpus) override {
    const std::scoped_lock lock(mutex_);
    if (cpus.size() == 1 && watched.contains(cpus[0]) && fcntl(watched[cpus[0]], F_GETFD) >= 0) {
      in_time.push_back(cpus[0]);
    }
    return true;
  }

  std::map<int, int> watched;  // A descriptor for each CPU.
  CpuList in_time;

 private:
  std::mutex mutex_;
};

TEST(EventSet, ClosesEachCpusEventsWhileOnThatCpu) {
  SKIP_UNLESS_RECORDABLE(Needs::every_task);
  MoveWatcher watcher;
  const RecordOptions options{.events = {"dummy"}};
  EventSet events(plan_events(options), options.notify, watcher);
  events.open({EventSet::kEveryTask});
  for (size_t ring = 0; ring < events.cpus().size(); ++ring) {
    watcher.watched[events.cpus()[ring]] = events.writers_of(ring).front().descriptor.get();
  }
  events.close();
  EXPECT_THAT(watcher.in_time, testing::UnorderedElementsAreArray(online_cpus()));
  for (const auto& [cpu, descriptor] : watcher.watched) EXPECT_LT(fcntl(descriptor, F_GETFD), 0);
}

}  // namespace
}  // namespace perfref::test
