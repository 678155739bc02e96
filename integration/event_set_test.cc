#include "perfref/record/event_set.h"

#include <fcntl.h>
#include <sys/wait.h>

#include <mutex>
#include <set>

#include "perfref/file/framer.h"
#include "perfref/format/record_decoder.h"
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

// In place of each move, a child is born on the first CPU and takes page faults on the last.
class Breeder final : public Affinity {
 public:
  [[nodiscard]] CpuList allowed() const override { return {}; }
  bool allow(const CpuList& /*cpus*/) override {
    if (!breeds) return true;
    thread_affinity().allow({cpus.front()});
    const pid_t child = fork();
    if (child == 0) {
      thread_affinity().allow({cpus.back()});
      Mapping(page_size()).bytes()[0] = 1;
      _exit(0);
    }
    waitpid(child, nullptr, 0);
    return thread_affinity().allow(cpus);
  }

  const CpuList cpus = thread_affinity().allowed();
  bool breeds = false;
};

TEST(EventSet, ReportsTheBirthOfEachTaskThatItSamplesWhileItStops) {
  SKIP_UNLESS_RECORDABLE();
  Breeder breeder;
  if (breeder.cpus.size() < 2) GTEST_SKIP() << "it needs two CPUs";
  const RecordOptions options{.processes = {getpid()}, .events = {"page-faults:u"}, .period = 1};
  EventSet events(plan_events(options), options.notify, breeder);
  events.open({gettid()});
  events.map_rings(options.ring_size);
  events.enable();
  breeder.breeds = true;
  events.disable();
  breeder.breeds = false;

  Metadata metadata;
  for (const Event& event : events.events()) metadata.add_event(event.attr, event.ids);
  RecordDecoder decoder(metadata);
  std::set<pid_t> sampled;
  std::set<pid_t> born{getpid()};
  for (size_t ring = 0; ring < events.cpus().size(); ++ring) {
    Buffer records;
    events.ring(ring).take(records);
    Framer framer(metadata, 0);
    framer.feed(records);
    for (RawRecord raw; framer.next(raw) == Framer::Step::record;) {
      const RecordBody& body = decoder.decode(raw)->body;
      if (raw.type == RecordType::sample) sampled.insert(std::get<Sample>(body).pid);
      if (raw.type == RecordType::fork) born.insert(std::get<TaskChange>(body).pid);
    }
  }
  sampled.erase(getpid());
  EXPECT_THAT(sampled, testing::AllOf(testing::Not(testing::IsEmpty()), testing::IsSubsetOf(born)));
}

}  // namespace
}  // namespace perfref::test
