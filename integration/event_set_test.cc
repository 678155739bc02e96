#include "perfref/record/event_set.h"

#include <fcntl.h>

#include "support.h"

namespace perfref::test {
namespace {

// Moves nothing, and notes how many of the watched descriptors are open at each move.
class MoveWatcher final : public Affinity {
 public:
  [[nodiscard]] CpuList allowed() const override { return {}; }
  void allow(const CpuList& cpus) override {
    const auto is_open = [](int descriptor) { return fcntl(descriptor, F_GETFD) >= 0; };
    moves.emplace_back(cpus, std::ranges::count_if(watched, is_open));
  }

  std::vector<int> watched;
  std::vector<std::pair<CpuList, size_t>> moves;
};

TEST(EventSet, ClosesEachCpusEventsWhileOnThatCpu) {
  SKIP_UNLESS_RECORDABLE(Needs::every_task);
  MoveWatcher watcher;
  EventSet events(watcher);
  const RecordOptions options{.events = {"dummy"}};
  events.open(plan_events(options), EventSet::kEveryTask, options.notify);
  decltype(watcher.moves) expected;
  for (size_t i = 0; i < events.cpus().size(); ++i) {
    watcher.watched.push_back(events.ring_descriptor(i));
    expected.emplace_back(CpuList{events.cpus()[i]}, events.cpus().size() - i);
  }
  expected.emplace_back(CpuList(), 0);
  watcher.moves.clear();
  events.close();
  EXPECT_EQ(watcher.moves, expected);
}

}  // namespace
}  // namespace perfref::test
