// Attaching to tasks that are running already.
//
// A new thread inherits the events that its creator has at that moment: all, some or none, and the
// kernel does not tell which. So each thread that turns up while attaching gets events of its own
// in a later pass, and may then have two of each. Their records are twins, of which one is kept.
#pragma once

#include <unordered_map>

#include "perfref/format/record_decoder.h"
#include "perfref/record/event_set.h"

namespace perfref {

// The processes that -p and -t name. Throws a Failure if one does not exist.
std::vector<pid_t> attached_processes(const RecordOptions& options);

// Opens the events for all of their threads that are wanted. Throws a Failure.
void attach(EventSet& events, const RecordOptions& options);

// Adds the descendants of these processes that are not among `earlier`, which is sorted. One that
// was born while attaching has inherited the events, but no ring was there to take its FORK.
void add_newborn(std::vector<pid_t>& processes, const std::vector<pid_t>& earlier);

// 0 if the process has ended.
pid_t parent_of(pid_t process);

// For the records of one ring.
class TwinFilter {
 public:
  struct Origin {
    size_t event = 0;
    size_t pass = 0;
  };

  TwinFilter(const std::vector<Event>& events, std::unordered_map<u64, Origin> origins_by_id);
  TwinFilter(const EventSet& events, size_t ring);

  void remove_twins(Buffer& records);

 private:
  bool is_twin(const RawRecord& raw);

  Metadata metadata_;
  RecordDecoder decoder_{metadata_};
  std::unordered_map<u64, Origin> origins_;
  // By event and thread: the passes that have reported the latest occurrence, as bits.
  std::unordered_map<u64, u32> heard_;
};

}  // namespace perfref
