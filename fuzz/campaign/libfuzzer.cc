// Drives libFuzzer programs in slices of time. Each slice is a new process, so one find, or a slow
// leak, ends no more than the slice.
#include <atomic>
#include <cmath>
#include <deque>
#include <format>

#include "corpus/harness/files.h"
#include "fuzz/campaign/engines.h"

namespace perfref::fuzz {
namespace {

namespace fs = std::filesystem;
using harness::Args;
using harness::Launch;

constexpr Seconds kLongestSlice(600);
constexpr Seconds kGrace(120);  // For reading the corpus, and for the report of a crash.
constexpr size_t kLeastToMerge = 200;
constexpr double kStaleCost = 3;  // A target whose coverage stands still gets a third as much.

// From such lines as "#4096 pulse cov: 120 ft: 300 corp: 12/800b".
struct Progress {
  explicit Progress(std::string_view log) {
    // Until then, it is still reading the corpus.
    const size_t start = log.find("\tINITED ");
    const size_t last = log.rfind(" cov: ");
    if (start == std::string_view::npos || last == std::string_view::npos) return;
    const auto number_at = [&](size_t at) {
      return std::strtoull(std::string(log.substr(at, 20)).c_str(), nullptr, 10);
    };
    runs = number_at(log.rfind('#', last) + 1);
    coverage = number_at(last + 6);
  }

  u64 runs = 0;
  u64 coverage = 0;
};

class Fuzzer {
 public:
  Fuzzer(const Path& program, const LibFuzzerOptions& options, Campaign& campaign)
      : options_(options),
        campaign_(campaign),
        program_(absolute(program)),
        subject_(program.filename(), {.launch = launch({"{}"}, options.caps.time),
                                      .takes_recordings = false,
                                      .counts = false}),
        corpus_(campaign.enlist(subject_, "edges")) {
    for (const Path& seed : harness::files_in(program_.native() + "_seed_corpus")) {
      copy_file(seed, corpus_ / seed.filename(), fs::copy_options::overwrite_existing);
    }
    merged_size_ = std::max(harness::files_in(corpus_).size(), kLeastToMerge);
  }

  // True if it reached new code.
  bool run(Seconds slice, u64 seed) {
    const harness::TempDir artifacts;
    Args args{std::format("-max_total_time={:.0f}", std::ceil(slice.count())),
              std::format("-seed={}", seed % INT32_MAX + 1), "-print_funcs=0",
              "-artifact_prefix=" + artifacts / "", corpus_};
    if (const Path dictionary = program_.native() + ".dict"; exists(dictionary))
      args.push_back("-dict=" + dictionary.native());
    const u64 before = best_;
    const harness::Outcome outcome = follow(launch(args, slice));
    triage(outcome, artifacts.path());
    if (campaign_.time_left() > Seconds()) merge_if_grown();
    campaign_.account(subject_, {.corpus = harness::files_in(corpus_).size()});
    return best_ > before;
  }

 private:
  // libFuzzer enforces the caps itself, and then saves the input. Ours are for when it cannot.
  [[nodiscard]] Launch launch(const Args& more, Seconds time) const {
    Launch launch{
        .args = {program_, std::format("-timeout={:.0f}", std::ceil(options_.caps.time.count())),
                 std::format("-rss_limit_mb={}", options_.caps.memory / kMiB),
                 std::format("-max_len={}", options_.longest_input)},
        .caps = {time + kGrace, 4 * options_.caps.memory}};
    launch.args.insert(launch.args.end(), more.begin(), more.end());
    return launch;
  }

  harness::Outcome follow(const Launch& launch) {
    harness::Process process(launch);
    auto then = harness::Clock::now();
    u64 runs = 0;
    for (bool ended = false; !ended;) {
      ended = process.ends_within(Seconds(0.5));
      const Progress progress(process.so_far().err);
      const auto now = harness::Clock::now();
      best_ = std::max<u64>(best_, progress.coverage);
      campaign_.account(subject_, {.seconds = Seconds(now - std::exchange(then, now)).count(),
                                   .cpu_seconds = process.so_far().cpu.count(),
                                   .runs = std::max(progress.runs, runs) -
                                           std::exchange(runs, std::max(progress.runs, runs)),
                                   .coverage = best_});
    }
    return process.wait();
  }

  void triage(const harness::Outcome& outcome, const Path& artifacts) {
    const Trial trial{outcome, symptom_of(outcome)};
    const bool ran = outcome.err.contains("INFO: Seed:");
    if (outcome.end == harness::End::stopped || (ran && !trial.symptom)) return;
    std::vector<Path> inputs = harness::files_in(artifacts);
    std::erase_if(
        inputs, [](const Path& path) { return path.filename().native().starts_with("slow-unit"); });
    if (inputs.empty() && ran && trial.symptom->is_runaway()) return;
    if (inputs.empty()) {
      fail(kUsageError,
           std::format("{} {}: {}", printable(program_.native()),
                       ran ? "failed, and saved no input" : "does not run as a libFuzzer program",
                       response_of(outcome)));
    }
    const std::string bytes = harness::read_file(inputs.front());
    campaign_.triage(subject_, generator::one_file(as_bytes(bytes)), {}, trial);
    // In the corpus, it would end every slice at its start.
    const std::scoped_lock lock(mutex_);
    for (const Path& path : harness::files_in(corpus_)) {
      std::error_code gone;
      if (file_size(path, gone) == bytes.size() &&
          attempt([&] { return harness::read_file(path); }) == bytes)
        remove(path, gone);
    }
  }

  // Keeps the fewest inputs that have the same coverage. None goes before its successors are there.
  void merge_if_grown() {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    const std::vector<Path> before = harness::files_in(corpus_);
    if (!lock || before.size() < 2 * merged_size_) return;
    const harness::TempDir merged;
    const harness::TempDir artifacts;
    const harness::Outcome outcome = harness::run(launch(
        {"-merge=1", "-artifact_prefix=" + artifacts / "", merged.path(), corpus_}, kLongestSlice));
    const std::vector<Path> kept = harness::files_in(merged.path());
    if (!outcome.succeeded() || kept.empty()) return;
    for (const Path& path : kept)
      copy_file(path, corpus_ / path.filename(), fs::copy_options::skip_existing);
    for (const Path& path : before) {
      if (!exists(merged.path() / path.filename())) remove(path);
    }
    merged_size_ = std::max(kept.size(), kLeastToMerge);
  }

  const LibFuzzerOptions& options_;
  Campaign& campaign_;
  Path program_;
  Subject subject_;
  Path corpus_;
  std::atomic<u64> best_ = 0;
  std::mutex mutex_;  // For taking inputs out of the corpus.
  size_t merged_size_ = 0;
};

}  // namespace

int fuzz_with_libfuzzer(const CampaignOptions& campaign_options, const LibFuzzerOptions& options) {
  Labels names;
  for (const Path program : options.programs) {
    if (!is_regular_file(program))
      fail(kUsageError, "there is no program " + quote(program.native()));
    if (!names.insert(program.filename()).second)
      fail(kUsageError, "two programs are named " + quote(program.filename().native()));
  }
  Campaign campaign(campaign_options);
  std::deque<Fuzzer> fuzzers;
  for (const std::string& program : options.programs)
    fuzzers.emplace_back(program, options, campaign);

  // Each target gets a turn in the first half of the time.
  const double turns = std::ceil(static_cast<double>(fuzzers.size()) / campaign.options.jobs);
  const Seconds slice =
      std::clamp(campaign.options.time / turns / (turns > 1 ? 2 : 1), Seconds(1), kLongestSlice);
  std::mutex mutex;
  std::vector<double> had(fuzzers.size());
  generator::Choices seeds(campaign.seed);
  campaign.run([&](unsigned) {
    std::unique_lock lock(mutex);
    const auto next = std::ranges::min_element(had);
    *next += 1;
    const u64 seed = seeds.up_to(UINT32_MAX);
    lock.unlock();
    const bool gained = fuzzers[static_cast<size_t>(next - had.begin())].run(
        std::min(slice, std::max(campaign.time_left(), Seconds(1))), seed);
    lock.lock();
    if (!gained) *next += kStaleCost - 1;
    return true;
  });
  return campaign.conclude();
}

}  // namespace perfref::fuzz
