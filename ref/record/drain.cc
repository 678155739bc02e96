#include "perfref/record/drain.h"

#include <poll.h>
#include <sched.h>
#include <sys/eventfd.h>
#include <sys/resource.h>

namespace perfref {
namespace {

using Clock = std::chrono::steady_clock;

// No record stays in a ring for longer, so that little is lost if the recorder is killed.
constexpr std::chrono::milliseconds kLongestWait(250);

constexpr int kHighestNice = -20;
constexpr int kSlowLevel = 6;

// When every task is sampled, so is this thread. If it compressed more slowly than those samples
// come, then at real-time priority it would never let go of its CPU.
void raise_priority(const RecordOptions& options) {
  const bool may_feed_itself = options.system_wide() && options.compression_level >= kSlowLevel;
  const sched_param lowest_real_time{.sched_priority = 1};
  if (may_feed_itself || sched_setscheduler(0, SCHED_FIFO, &lowest_real_time) != 0) {
    setpriority(PRIO_PROCESS, 0, kHighestNice);  // On Linux, of this thread only.
  }
}

// Sleeps until a ring is worth draining.
class RingWatch {
 public:
  RingWatch(int ring, int stopping) : watched_{{{ring, POLLIN}, {stopping, POLLIN}}} {}

  // False once it is time to stop. The kernel wakes us for each half ring that it fills.
  bool wait(const Ring& ring, size_t least) {
    const Clock::time_point due = Clock::now() + kLongestWait;
    do {
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(due - Clock::now()).count();
      if (poll(watched_.data(), watched_.size(), std::max(0, static_cast<int>(left))) < 0) {
        if (errno != EINTR) fail_system("wait for a ring");
      }
      if (watched_[1].revents != 0) return false;
      // Once its tasks have ended, the event would end every poll at once.
      if ((watched_[0].revents & ~POLLIN) != 0) watched_[0].fd = -1;
    } while (ring.waiting() < least && Clock::now() < due);
    return true;
  }

 private:
  std::array<pollfd, 2> watched_;
};

}  // namespace

// All events of a plan have their time in the same place.
void Tally::count(Bytes records, const Event& any_event) {
  bytes += records.size();
  while (!records.empty()) {
    const RecordHeader header = read_header(records, ByteOrder::native);
    if (header.size < RecordHeader::kSize || header.size > records.size()) {
      fail(kSystemError, "the kernel left a malformed record in a ring");
    }
    const Bytes body = records.first(header.size).subspan(RecordHeader::kSize);
    if (header.type == RecordType::sample) {
      const u64 time = load<u64>(&body[*any_event.in_sample.time], ByteOrder::native);
      add({.samples = 1, .first_time = time, .last_time = time});
    } else if (Lost loss; header.type == RecordType::lost && decode(body, loss, {})) {
      lost += loss.lost;
    }
    records = records.subspan(header.size);
  }
}

void Tally::add(const Tally& other) {
  samples += other.samples;
  lost += other.lost;
  first_time = std::min(first_time, other.first_time);
  last_time = std::max(last_time, other.last_time);
  bytes += other.bytes;
  stored_bytes += other.stored_bytes;
}

Drain::Drain(const EventSet& events, Outlet& outlet, const RecordOptions& options)
    : events_(&events),
      outlet_(&outlet),
      options_(&options),
      stopping_(Descriptor::adopt(eventfd(0, EFD_CLOEXEC), "start draining")),
      queue_(options.queued_writes * events.cpus().size()),
      in_place_(std::ssize(events.cpus())) {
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
}

// One thread's failure stops them all.
std::jthread Drain::spawn(std::function<void()> work) {
  return std::jthread([this, work = std::move(work)] {
    raise_priority(*options_);
    const Status status = attempt(work);
    if (status) return;
    const std::scoped_lock lock(results_);
    if (status_) status_ = status;
    queue_.close();
    eventfd_write(stopping_.get(), 1);
  });
}

void Drain::follow_ring(size_t index) {
  thread_affinity().allow({events_->cpus()[index]});
  in_place_.count_down();
  Ring ring = events_->ring(index);
  RingWatch watch(events_->ring_descriptor(index), stopping_.get());
  Compressor compressor({options_->compression_level}, ByteOrder::native);
  // Another half ring must fit after a wake-up that was passed over.
  const size_t least = std::min(options_->least_drain, ring.capacity() / 4);
  Outlet::Batch batch{.ring = index};
  Buffer uncompressed;
  Tally tally;
  for (bool more = true; more;) {
    more = watch.wait(ring, least);
    batch.round = outlet_->round();
    ring.take(batch.bytes);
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
  const std::scoped_lock lock(results_);
  tally_.add(tally);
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

Tally Drain::finish() {
  stop();
  must(status_);
  return tally_;
}

}  // namespace perfref
