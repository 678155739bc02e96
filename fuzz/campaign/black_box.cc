#include <atomic>
#include <format>

#include "corpus/harness/files.h"
#include "fuzz/campaign/engines.h"
#include "fuzz/mutator/mutator.h"
#include "fuzz/mutator/specimen.h"

namespace perfref::fuzz {
namespace {

using generator::Choices;
using generator::Reach;

constexpr size_t kLongestInput = 256 * kKiB;
constexpr size_t kMostResponses = 1000;  // A program that echoes its input has no end of them.
constexpr size_t kRecentlyTaken = 64;
constexpr u64 kPatience = 200;  // Valid files that a program may refuse before it takes one.

// Half are what most parsers take, since a refusal tests little.
Buffer valid_recording(Choices& choices) {
  const Reach reach = choices.one_in(2) ? Reach::perf_6_1 : Reach::everything;
  Form form = choices.one_in(4) ? Form() : choose_form(choices, reach);
  if (form.layout == Layout::directory) form.layout = Layout::file;
  return write_files(generator::Content(choices, reach), form).at("data");
}

// Of a long recording, the start.
Buffer read_seed(const Path& path) {
  const std::optional<Files> whole = generator::read_files(path, kLongestInput);
  if (whole && whole->size() == 1) return whole->at("data");
  std::optional<Specimen> specimen = Specimen::of(open_input(path), kLongestInput / 2);
  if (!specimen)
    fail(kBadInput, printable(path.native()) + " is no recording, and too long for a seed");
  if (specimen->form.layout == Layout::directory) specimen->form.layout = Layout::file;
  return specimen->files().at("data");
}

class BlackBox {
 public:
  BlackBox(const CampaignOptions& campaign, const BlackBoxOptions& options)
      : options_(options),
        subject_(name_of(options.subject.launch.args), options.subject),
        seeds_(read_seeds(options.seeds)),
        campaign_(campaign),
        folder_(campaign_.enlist(subject_, "responses")),
        waiting_(seeds_) {
    for (const Path& path : harness::files_in(folder_)) waiting_.push_back(read_seed(path));
  }

  int run() {
    campaign_.run([&](unsigned) { return step(); });
    std::string remark =
        std::format("{} took {} of {}", subject_.name, taken_, counted(valid_, "valid recording"));
    if (counted_ != 0) {
      remark += std::format(", and printed a sample count for {}.", counted_);
    } else if (options_.subject.count) {
      remark += ". --count found no number in its output.";
    } else {
      remark += options_.subject.counts
                    ? ". It printed no sample count, so wrong answers went unnoticed: see --count."
                    : ".";
    }
    campaign_.account(subject_, {.remark = remark});
    const int status = campaign_.conclude();
    if (status == 0 && taken_ == 0 && valid_ != 0) {
      fail(kUsageError,
           "the command refused every valid recording, so little was tested. The last time: " +
               last_refusal_);
    }
    return status;
  }

 private:
  static std::string name_of(const harness::Args& command) {
    const std::string name = Path(command.at(0)).filename();
    return name.empty() || name.starts_with('.') ? "command" : name;
  }

  static std::vector<Buffer> read_seeds(const std::vector<std::string>& paths) {
    std::vector<Buffer> seeds;
    for (const Path path : paths) {
      const bool is_folder = is_directory(path) && !exists(path / "data");
      for (const Path& file : is_folder ? harness::files_in(path) : std::vector{path})
        seeds.push_back(read_seed(file));
    }
    return seeds;
  }

  // What is waiting to be tried as it is, or a parent to mutate, or nothing.
  std::pair<Buffer, bool> draw(Choices& choices) {
    const std::scoped_lock lock(mutex_);
    if (!waiting_.empty()) {
      Buffer next = std::move(waiting_.back());
      waiting_.pop_back();
      return {std::move(next), false};
    }
    const std::vector<Buffer>* pool =
        choices.one_of({&recent_, &recent_, &corpus_, seeds_.empty() ? &recent_ : &seeds_});
    if (pool->empty() || choices.one_in(3)) return {};
    return {(*pool)[choices.index(pool->size())], true};
  }

  bool step() {
    const u64 number = started_++;
    if (number >= options_.runs) return false;
    const auto start = harness::Clock::now();
    Variation variation(Choices(campaign_.seed).up_to(UINT64_MAX) ^
                        Choices(number).up_to(UINT64_MAX));
    auto [bytes, is_parent] = draw(variation.choices);
    if (bytes.empty()) bytes = valid_recording(variation.choices);
    if (is_parent) bytes = mutate(bytes, kLongestInput, variation);

    const Files input = generator::one_file(bytes);
    const std::optional<Diagnosis> diagnosis = subject_.diagnose(input);
    const Trial trial = subject_.run(input, diagnosis, Subject::Pace::hurried);
    if (trial.symptom) campaign_.triage(subject_, input, diagnosis, trial);
    if (trial.outcome.end == harness::End::stopped) return false;

    const std::scoped_lock lock(mutex_);
    learn(std::move(bytes), diagnosis->is_valid(), trial, variation.choices);
    campaign_.account(subject_, {.seconds = Seconds(harness::Clock::now() - start).count(),
                                 .cpu_seconds = trial.outcome.cpu.count(),
                                 .runs = 1,
                                 .coverage = waiting_.empty() ? responses_.size() : 0,
                                 .corpus = corpus_.size()});
    return taken_ != 0 || valid_ < kPatience;
  }

  void learn(Buffer input, bool is_valid, const Trial& trial, Choices& choices) {
    const std::string response = response_of(trial.outcome);
    if (is_valid) {
      ++valid_;
      taken_ += trial.outcome.succeeded() ? 1U : 0U;
      counted_ += trial.counted ? 1U : 0U;
      if (!trial.outcome.succeeded()) last_refusal_ = response;
    }
    if (trial.symptom) return;
    if (responses_.size() < kMostResponses && responses_.insert(response).second) {
      const Path path = folder_ / std::format("{:016x}", std::hash<std::string>()(response));
      if (!exists(path)) save(generator::one_file(input), path);
      corpus_.push_back(input);
    }
    if (!trial.outcome.succeeded() || (!is_valid && !choices.one_in(4))) return;
    if (recent_.size() < kRecentlyTaken) return recent_.push_back(std::move(input));
    recent_[choices.index(recent_.size())] = std::move(input);
  }

  const BlackBoxOptions& options_;
  Subject subject_;
  std::vector<Buffer> seeds_;
  Campaign campaign_;
  Path folder_;
  std::atomic<u64> started_ = 0;

  std::mutex mutex_;
  std::vector<Buffer> waiting_;
  std::vector<Buffer> recent_;  // Of those that the program took.
  std::vector<Buffer> corpus_;  // One for each response.
  Labels responses_;
  u64 valid_ = 0;
  u64 taken_ = 0;
  u64 counted_ = 0;
  std::string last_refusal_;
};

}  // namespace

int fuzz_black_box(const CampaignOptions& campaign, const BlackBoxOptions& options) {
  return BlackBox(campaign, options).run();
}

}  // namespace perfref::fuzz
