// What to record, and how. docs/recording.md gives the flag for each of these.
#pragma once

#include <optional>

#include "perfref/base/bytes.h"
#include "perfref/base/descriptor.h"
#include "perfref/record/affinity.h"

namespace perfref {

enum class CallGraph : u8 { none, frame_pointers, stack_dumps };

// Receives each way in which a recording departs from what was asked for.
using Notify = std::function<void(const std::string&)>;

struct RecordOptions {
  static constexpr u64 kHighestFrequency = UINT64_MAX;

  std::vector<std::string> command;  // With none, recording goes on until a signal.
  bool all_cpus = false;
  CpuList cpus;

  std::vector<std::string> events;  // Each is a list in perf's syntax.
  std::optional<u64> frequency;
  std::optional<u64> period;
  CallGraph call_graph = CallGraph::none;
  u32 stack_dump_size = 8192;
  bool data_addresses = false;
  bool sample_cpu = false;

  size_t ring_size = 512 * kKiB;  // Rounded up to a power of two.
  size_t least_drain = 1;         // A wake-up that finds fewer bytes leaves them for later.

  Path output = "perf.data";
  bool directory = false;
  int compression_level = 0;
  size_t queued_writes = 0;  // For each ring. With none, a ring's own thread writes.

  std::vector<std::string> command_line;  // For the CMDLINE feature.
  Notify notify = [](const std::string&) {};

  // Whether every task is sampled, and not just the command.
  [[nodiscard]] bool system_wide() const { return all_cpus || !cpus.empty() || command.empty(); }
};

}  // namespace perfref
