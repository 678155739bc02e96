// What to record, and how. docs/recording.md gives the flag for each of these.
#pragma once

#include <map>
#include <optional>

#include "perfref/base/bytes.h"
#include "perfref/base/descriptor.h"
#include "perfref/record/affinity.h"

namespace perfref {

enum class CallGraph : u8 { none, frame_pointers, stack_dumps, branch_records };

// Receives each way in which a recording departs from what was asked for.
using Notify = std::function<void(const std::string&)>;

struct RecordOptions {
  static constexpr u64 kHighestFrequency = UINT64_MAX;

  // With none, recording goes on until a signal, or until the attached tasks have ended.
  std::vector<std::string> command;
  std::vector<pid_t> processes;  // These two are sampled in place of the command.
  std::vector<pid_t> threads;
  bool all_cpus = false;
  CpuList cpus;
  bool inherit = true;

  std::vector<std::string> events;        // Each is a list in perf's syntax.
  std::map<size_t, std::string> filters;  // For the tracepoints of the list with that index.
  std::optional<u64> frequency;
  std::optional<u64> period;
  CallGraph call_graph = CallGraph::none;
  u32 stack_dump_size = 8192;
  u64 sample_type = 0;  // These two are added to the attr of each event that takes samples.
  u64 attr_flags = 0;
  u64 branch_sample_type = 0;
  std::optional<i32> clock;
  bool switch_events = false;

  size_t ring_size = 512 * kKiB;  // Rounded up to a power of two.
  size_t least_drain = 1;         // A wake-up that finds fewer bytes leaves them for later.
  int priority = 1;               // Of the threads that drain, under SCHED_FIFO.

  Path output = "perf.data";
  bool directory = false;
  int compression_level = 0;
  size_t queued_writes = 0;  // For each ring. With none, a ring's own thread writes.

  std::vector<std::string> command_line;  // For the CMDLINE feature.
  Notify notify = [](const std::string&) {};

  [[nodiscard]] bool attaches() const { return !processes.empty() || !threads.empty(); }
  [[nodiscard]] bool system_wide() const {
    return !attaches() && (all_cpus || !cpus.empty() || command.empty());
  }
  [[nodiscard]] bool samples_command() const { return !attaches() && !system_wide(); }
};

}  // namespace perfref
