// A recording under test, and what perfref and perf each find in it.
#pragma once

#include <linux/perf_event.h>

#include "perfref/base/result.h"
#include "perfref/format/event.h"
#include "support.h"
#include "workload.h"

namespace perfref::test {

perf_event_attr as_kernel_sees(const Attr& attr);

// Each page fault becomes a sample, with its address.
Args every_fault();

struct Contents {
  // "PID/TID TIME: PERIOD EVENT: ADDRESS IP" for each sample, as perf script has it. Sorted.
  std::vector<std::string> samples;
  std::vector<std::vector<u64>> callchains;  // Sorted.
  std::vector<u64> arena_offsets;            // Of the addresses in the workload's arena. Sorted.
  std::vector<Event> events;
  std::vector<u64> samples_by_event;
  std::vector<int> cpus;  // Of each sample.
  u64 first_time = UINT64_MAX;
  u64 lost = 0;
  u64 lost_samples = 0;
  std::string fault;  // The id of the first rule that the reader saw broken.
};

// The offsets that touching so many pages leaves.
std::vector<u64> page_offsets(size_t pages);

// A way to record, for parameterized tests.
struct Form {
  std::string name;
  Args flags;
  bool pipe = false;
};
std::ostream& operator<<(std::ostream& out, const Form& form);

// Plain, compressed, pipe and directory, which perf can record too.
std::vector<Form> basic_forms();

class Recording {
 public:
  explicit Recording(Form form = {}) : form_(std::move(form)) {}

  [[nodiscard]] std::string path() const { return directory_ / "perf.data"; }
  [[nodiscard]] const TempDir& directory() const { return directory_; }

  [[nodiscard]] Process start(const Args& flags, const Args& command,
                              const std::function<void()>& prepare = {}) const;
  [[nodiscard]] Contents contents() const;
  [[nodiscard]] Outcome read_with(const std::string& perf, const Args& args) const;

  // Records, and expects success and a valid recording.
  Outcome make(const Args& flags, const Args& command) const;
  void expect_valid() const;
  void expect_every_perf_prints(const Args& args, const testing::Matcher<std::string>& text) const;

  // These need the fields of `every_fault`.
  void expect_same_samples_from(const Args& programs) const;
  void expect_every_perf_agrees() const;

  std::string recorder = kPerfref;

 private:
  Form form_;
  TempDir directory_;
};

}  // namespace perfref::test
