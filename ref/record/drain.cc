#include "perfref/record/drain.h"

#include <poll.h>
#include <sched.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "perfref/record/attach.h"

namespace perfref {
namespace {

using Clock = std::chrono::steady_clock;

// No record stays in a ring for longer, so that little is lost if the recorder is killed.
constexpr std::chrono::milliseconds kLongestWait(250);

constexpr int kHighestNice = -20;
constexpr int kSlowLevel = 6;

// Since Linux 6.12, any thread that asks for short turns gets them sooner.
void ask_for_short_turns() {
  struct SchedulingAttr {
    u32 size = sizeof(SchedulingAttr);
    u32 policy = SCHED_OTHER;
    u64 flags = 0;
    i32 nice = getpriority(PRIO_PROCESS, 0);
    u32 priority = 0;
    u64 runtime_ns = 100'000;
    u64 deadline_ns = 0;
    u64 period_ns = 0;
  } attr;
  syscall(SYS_sched_setattr, 0, &attr, 0);
}

// When every task is sampled, so is this thread. If it compressed more slowly than those samples
// come, then at real-time priority it would never let go of its CPU.
bool raise_priority(const RecordOptions& options) {
  const bool may_feed_itself = options.system_wide() && options.compression_level >= kSlowLevel;
  const sched_param real_time{.sched_priority = options.priority};
  if (!may_feed_itself && pthread_setschedparam(pthread_self(), SCHED_FIFO, &real_time) == 0) {
    return true;
  }
  ask_for_short_turns();
  return setpriority(PRIO_PROCESS, 0, kHighestNice) == 0;  // On Linux, of this thread only.
}

// Sleeps until a ring is worth draining. Any event that writes to the ring tells when that is.
class RingWatch {
 public:
  RingWatch(std::span<const EventSet::Opened> writers, int stopping)
      : writers_(writers), stopping_(stopping) {}

  // False once it is time to stop. The kernel wakes us for each half ring that it fills.
  bool wait(const Ring& ring, size_t least) {
    const Clock::time_point due = Clock::now() + kLongestWait;
    do {
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(due - Clock::now()).count();
      const int writer = deserted() ? -1 : writers_.front().descriptor.get();
      std::array<pollfd, 2> watched{{{writer, POLLIN}, {stopping_, POLLIN}}};
      if (poll(watched.data(), watched.size(), std::max(0, static_cast<int>(left))) < 0) {
        if (errno != EINTR) fail_system("wait for a ring");
      }
      if (watched[1].revents != 0) return false;
      // Once its tasks have ended, an event ends every poll at once.
      if ((watched[0].revents & ~POLLIN) != 0) {
        writers_ = writers_.subspan(1);
        if (deserted()) break;
      }
    } while (ring.waiting() < least && Clock::now() < due);
    return true;
  }

  [[nodiscard]] bool deserted() const { return writers_.empty(); }

 private:
  std::span<const EventSet::Opened> writers_;
  int stopping_;
};

}  // namespace

Drain::Drain(const EventSet& events, Outlet& outlet, const RecordOptions& options)
    : events_(&events),
      outlet_(&outlet),
      options_(&options),
      stopping_(Descriptor::adopt(eventfd(0, EFD_CLOEXEC), "start draining")),
      queue_(options.queued_writes * events.cpus().size()),
      in_place_(std::ssize(events.cpus())),
      rings_in_use_(events.cpus().size()),
      tallies_(events.cpus().size()) {
  try {
    if (options.queued_writes != 0) queue_thread_ = spawn([this] { write_queued(); });
    for (size_t index = 0; index < events.cpus().size(); ++index) {
      ring_threads_.push_back(spawn([this, index] { follow_ring(index); }));
    }
  } catch (...) {
    stop();
    throw;
  }
  in_place_.wait();
  if (!all_pinned_) options.notify("some rings are drained from afar: the cpuset lacks their CPUs");
  if (!all_favoured_) {
    options.notify("draining at normal priority, so bursts lose more: that needs CAP_SYS_NICE");
  }
}

// One thread's failure stops them all.
std::jthread Drain::spawn(std::function<void()> work) {
  return std::jthread([this, work = std::move(work)] {
    if (!raise_priority(*options_)) all_favoured_ = false;
    const Status status = attempt(work);
    if (status) return;
    const std::scoped_lock lock(status_mutex_);
    if (status_) status_ = status;
    queue_.close();
    eventfd_write(stopping_.get(), 1);
  });
}

void Drain::follow_ring(size_t index) {
  if (!thread_affinity().allow({events_->cpus()[index]})) all_pinned_ = false;
  in_place_.count_down();
  Ring ring = events_->ring(index);
  RingWatch watch(events_->writers_of(index), stopping_.get());
  const auto twins =
      events_->passes() > 1 ? std::make_unique<TwinFilter>(*events_, index) : nullptr;
  Compressor compressor({options_->compression_level}, ByteOrder::native);
  // Another half ring must fit after a wake-up that was passed over.
  const size_t least = std::min(options_->least_drain, ring.capacity() / 4);
  Outlet::Batch batch{.ring = index};
  Buffer uncompressed;
  Tally& tally = tallies_[index];
  for (bool more = true; more;) {
    const bool was_in_use = !watch.deserted();
    more = watch.wait(ring, least);
    if (was_in_use && watch.deserted() && --rings_in_use_ == 0 && options_->attaches()) {
      eventfd_write(stopping_.get(), 1);
    }
    batch.round = outlet_->round();
    ring.take(batch.bytes);
    if (twins) twins->remove_twins(batch.bytes);
    tally.count(batch.bytes, events_->events().front());
    if (options_->compression_level != 0) {
      std::swap(uncompressed, batch.bytes);
      batch.bytes.clear();
      compressor.pack(uncompressed, batch.bytes);
    }
    tally.stored_bytes += batch.bytes.size();
    if (options_->queued_writes != 0) {
      queue_.push(batch);
    } else {
      outlet_->write(batch);
    }
  }
}

void Drain::write_queued() {
  while (const std::optional<Outlet::Batch> batch = queue_.pop()) outlet_->write(*batch);
}

void Drain::stop() {
  eventfd_write(stopping_.get(), 1);
  ring_threads_.clear();
  queue_.close();
  queue_thread_ = {};
}

std::vector<Tally> Drain::finish() {
  stop();
  must(status_);
  return tallies_;
}

}  // namespace perfref
