#pragma once

#include <latch>
#include <thread>

#include "perfref/base/channel.h"
#include "perfref/record/event_set.h"
#include "perfref/record/outlet.h"

namespace perfref {

// What came out of the rings.
struct Tally {
  u64 samples = 0;
  u64 lost = 0;
  u64 first_time = UINT64_MAX;
  u64 last_time = 0;
  u64 bytes = 0;
  u64 stored_bytes = 0;  // The same, after compression.

  void count(Bytes records, const Event& any_event);
  void add(const Tally& other);
};

// Empties the rings into the outlet. Each has a thread on its own CPU that outranks the workload,
// so that the workload waits while its ring is drained, and does not overrun it.
class Drain {
 public:
  // Returns once every thread is in place.
  Drain(const EventSet& events, Outlet& outlet, const RecordOptions& options);
  Drain(const Drain&) = delete;
  Drain& operator=(const Drain&) = delete;
  ~Drain() { stop(); }

  // Becomes readable if a failure ends the draining.
  [[nodiscard]] int stop_descriptor() const { return stopping_.get(); }

  // Drains each ring a last time. Throws the first Failure that any thread met.
  Tally finish();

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
  std::mutex results_;  // Guards the next two.
  Status status_;
  Tally tally_;
  std::jthread queue_thread_;
  std::vector<std::jthread> ring_threads_;
};

}  // namespace perfref
