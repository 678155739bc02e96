#pragma once

#include <latch>
#include <thread>

#include "perfref/base/channel.h"
#include "perfref/record/event_set.h"
#include "perfref/record/outlet.h"
#include "perfref/record/tally.h"

namespace perfref {

// Empties the rings into the outlet. Each has a thread on its own CPU that outranks the workload,
// so that the workload waits while its ring is drained, and does not overrun it.
class Drain {
 public:
  // Returns once every thread is in place.
  Drain(const EventSet& events, Outlet& outlet, const RecordOptions& options);
  Drain(const Drain&) = delete;
  Drain& operator=(const Drain&) = delete;
  ~Drain() { stop(); }

  // Becomes readable if a failure ends the draining, or the end of all attached tasks does.
  [[nodiscard]] int stop_descriptor() const { return stopping_.get(); }

  // Drains each ring a last time, and tells what came out of each. Throws the first Failure that
  // any thread met.
  std::vector<Tally> finish();

 private:
  std::jthread spawn(std::function<void()> work);
  void follow_ring(size_t index);
  void write_queued();
  void stop();

  const EventSet* events_;
  Outlet* outlet_;
  const RecordOptions* options_;
  Descriptor stopping_;
  Channel<Outlet::Batch> queue_;
  std::latch in_place_;
  std::atomic<bool> all_pinned_ = true;
  std::atomic<bool> all_favoured_ = true;
  std::atomic<size_t> rings_in_use_;
  std::mutex status_mutex_;
  Status status_;
  std::vector<Tally> tallies_;
  std::jthread queue_thread_;
  std::vector<std::jthread> ring_threads_;
};

}  // namespace perfref
