// Has a recorder record the bundled workload, stops it in several ways, and judges what it left.
#include <fcntl.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <format>

#include "corpus/conform/suite.h"
#include "corpus/conform/truth.h"
#include "corpus/conform/words.h"
#include "corpus/conform/workload/workload.h"
#include "perfref/check/check.h"
#include "perfref/text/escape.h"

namespace perfref::conform {
namespace {

using harness::Seconds;

constexpr rlim_t kSizeLimit = 128 * kKiB;
constexpr Seconds kTimeToWrite{5};  // What is drained should reach the file within this.

// The pause lets the recorder make room, so that the kernel can tell of the loss.
constexpr const char* kStallingScript = R"(kill -STOP $PPID; "$@"; kill -CONT $PPID; sleep 0.5)";

// The kernel itself is asked, so that a fault of the recorder cannot pass for a refusal.
bool kernel_allows(bool breakpoint) {
  perf_event_attr attr{.type = PERF_TYPE_SOFTWARE, .size = sizeof attr, .exclude_kernel = 1};
  if (breakpoint) {
    attr.type = PERF_TYPE_BREAKPOINT;
    attr.bp_type = HW_BREAKPOINT_W;
    attr.bp_addr = workload::kArena;
    attr.bp_len = 1;
  }
  const long event = syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
  return static_cast<bool>(Descriptor(static_cast<int>(event)));
}

bool needs(const Scenario& scenario, std::string_view capability) {
  return holds(words_of(scenario.needs), capability);
}

// Stack dumps hold the environment, so the workload gets none.
Args arguments(const Scenario& scenario, const Path& file, const Path& workload,
               const Path& notes) {
  const char* event = scenario.flags.starts_with("-e") ? "" : "-e page-faults:u -c 1";
  Args args = words_of(std::format("{} {} -d -o", event, scenario.flags));
  args.insert(args.end(), {needs(scenario, "pipe") ? "-" : file, "--"});
  if (scenario.ending == Ending::after_stall) {
    args.insert(args.end(), {"/bin/sh", "-c", kStallingScript, "sh"});
  }
  args.insert(args.end(), {"/usr/bin/env", "-i", workload, std::string(scenario.mode),
                           std::to_string(scenario.amount), notes});
  return args;
}

int signal_for(Ending ending) {
  return ending == Ending::sigint    ? SIGINT
         : ending == Ending::sigterm ? SIGTERM
         : ending == Ending::sigkill ? SIGKILL
                                     : 0;
}

class Take {
 public:
  Take(const Scenario& scenario, Trial& trial, int number)
      : scenario_(scenario),
        trial_(trial),
        stem_(number == 1 ? std::string(scenario.id) : std::format("{}.{}", scenario.id, number)),
        file_(trial.fresh_path(stem_, ".data")),
        notes_(trial.fresh_path(stem_, ".notes")) {}

  // Faults in the recording are added to `faults`. Any other failure is returned.
  Judgement run(Faults& faults) {
    const harness::Outcome outcome = record();
    if (!ended_as_asked(outcome)) return judge_ending(outcome);
    if (scenario_.ending == Ending::size_limit && outcome.succeeded()) {
      if (is_whole()) return {Outcome::unsupported, {"it lost so much that it met no limit"}};
      faults.try_emplace("status",
                         "status: it exited with 0, though it could not write everything");
    }
    const Result<u64> samples = attempt([&] {
      validate(faults);
      return hold_against_truth(file_, notes_, scenario_, faults);
    });
    if (!samples) {
      faults.try_emplace(std::string(samples.error().rule.id), to_string(samples.error()));
    } else if (trial_.adapter.serves("reader") && !scenario_.is_cut_short()) {
      const Judgement reading = judge_reading(trial_, file_, vectors::Content{.samples = *samples});
      const std::string said = std::format("its own reader: {}: {}", name_of(reading.outcome),
                                           joined(reading.details, ": "));
      if (reading.failed()) faults.try_emplace("reading", said);
    }
    return {};
  }

 private:
  harness::Outcome record() {
    harness::Launch launch = trial_.noted(
        trial_.adapter.to_record(arguments(scenario_, file_, bundled("perfref-workload"), notes_)));
    const Descriptor stream =
        needs(scenario_, "pipe") ? Descriptor::open(file_, O_WRONLY | O_CREAT) : Descriptor();
    launch.prepare = [&] {
      const rlimit limit{kSizeLimit, kSizeLimit};
      if (scenario_.ending == Ending::size_limit) setrlimit(RLIMIT_FSIZE, &limit);
      if (stream) dup2(stream.get(), STDOUT_FILENO);
    };
    harness::Process recorder(launch);
    const int signal = signal_for(scenario_.ending);
    if (signal == 0) return recorder.wait();

    const auto lasts_until = [&](Seconds most, const auto& condition) {
      const auto start = harness::Clock::now();
      while (!recorder.ends_within(Seconds(0.02))) {
        if (condition() || harness::Clock::now() - start > most) return true;
      }
      return false;
    };
    const auto is_ready = [&] { return recorder.so_far().err.contains("ready\n"); };
    const auto has_written = [&] { return signal != SIGKILL || has_some_pages(); };
    signalled_ = lasts_until(Seconds::max(), is_ready) && lasts_until(kTimeToWrite, has_written);
    if (signalled_) kill(-recorder.pid(), signal);  // To the whole group, as a terminal does.
    return recorder.wait();
  }

  [[nodiscard]] bool has_some_pages() const {
    Faults faults;
    return attempt([&] { hold_against_truth(file_, notes_, scenario_, faults); }) &&
           !faults.contains("events");
  }

  [[nodiscard]] bool is_whole() const {
    Scenario unlimited = scenario_;
    unlimited.ending = Ending::by_itself;
    Faults faults;
    return attempt([&] { hold_against_truth(file_, notes_, unlimited, faults); }) && faults.empty();
  }

  // A recorder that is stopped may exit with any status, or die of what stopped it.
  [[nodiscard]] bool ended_as_asked(const harness::Outcome& outcome) const {
    const bool limited = scenario_.ending == Ending::size_limit && exists(file_);
    if (!signalled_ && !limited) return outcome.succeeded();
    if (outcome.end == harness::End::signalled) {
      return outcome.code == (limited ? SIGXFSZ : signal_for(scenario_.ending));
    }
    return outcome.succeeded() || judge_ending(outcome).outcome == Outcome::refused;
  }

  // Most warnings say that some old reader trips. These two stop every perf.
  void validate(Faults& faults) const {
    const Report report = must(check(file_));
    for (const Report::Entry& entry : report.entries) {
      const std::string rule(entry.finding.rule.id);
      if (rule == "file.unfinished" && scenario_.is_cut_short()) continue;
      if (entry.severity == Severity::error || rule == "compressed.empty" ||
          rule == "compressed.overlong") {
        faults.try_emplace(rule, rule + ": " + to_string(entry.finding));
      }
    }
  }

  const Scenario& scenario_;
  Trial& trial_;
  std::string stem_;
  Path file_;
  Path notes_;
  bool signalled_ = false;
};

Judgement play(const Scenario& scenario, Trial& trial) {
  if (!kernel_allows(false)) {
    fail(kSystemError, std::format("this user may not record. perf_event_open: {}. "
                                   "kernel.perf_event_paranoid must be 2 or less",
                                   std::generic_category().message(errno)));
  }
  if (needs(scenario, "breakpoints") && !kernel_allows(true)) {
    return {Outcome::unsupported, {"this machine has no hardware breakpoints"}};
  }
  Faults faults;
  for (int number = 1; number <= scenario.tries; ++number) {
    Judgement ending = Take(scenario, trial, number).run(faults);
    if (ending.outcome != Outcome::pass) return ending;
  }
  Judgement judgement{faults.empty() ? Outcome::pass : Outcome::wrong_content};
  for (const auto& [kind, text] : faults) judgement.details.push_back(text);
  return judgement;
}

}  // namespace

std::vector<Case> recorder_cases() {
  std::vector<Case> cases;
  for (const Scenario& scenario : scenarios()) {
    const Args args = arguments(scenario, "FILE", "perfref-workload", "NOTES");
    cases.push_back({std::string(scenario.id), std::string(scenario.reason),
                     words_of(scenario.needs), "record " + as_command_line(args), false,
                     [&](Trial& trial) { return play(scenario, trial); }});
  }
  return cases;
}

}  // namespace perfref::conform
