#include "fuzz/campaign/campaign.h"

#include <fcntl.h>
#include <sys/file.h>

#include <format>
#include <print>
#include <random>

#include "corpus/harness/files.h"
#include "corpus/harness/workers.h"
#include "fuzz/campaign/report.h"
#include "fuzz/mutator/reducer.h"

namespace perfref::fuzz {
namespace {

using harness::Clock;
using Pace = Subject::Pace;

constexpr const char* kLedgerName = "campaign.json";
constexpr Seconds kSaveInterval(30);
constexpr Seconds kProgressInterval(0.25);
constexpr size_t kMostPoints = 400;
constexpr int kTriesUntilFixed = 10;

Labels essence_of(const Symptom& symptom, const std::optional<Diagnosis>& diagnosis) {
  return symptom.located || !diagnosis ? Labels() : diagnosis->essence;
}

bool explains(const Find& known, const Find& other) {
  return known.target == other.target && known.symptom.summary == other.symptom.summary &&
         (std::ranges::includes(other.essence, known.essence) ||
          (!known.loop.empty() && known.loop == other.loop));
}

// A find may not fail every time. With 126 and 127, a shell says that it could not run its command.
Trial retry(Subject& subject, const Files& input) {
  const std::optional<Diagnosis> diagnosis = subject.diagnose(input);
  Trial trial;
  for (int tries = 0; tries < kTriesUntilFixed && !trial.symptom; ++tries) {
    trial = subject.run(input, diagnosis, Pace::patient);
    if (const int code = trial.outcome.code; code == 126 || code == 127)
      fail(kUsageError, "the command cannot run: " + response_of(trial.outcome));
  }
  return trial;
}

void extend_curve(Tally& tally) {
  auto& curve = tally.curve;
  if (!curve.empty() && curve.back().second == tally.coverage) return;
  // Points that a chart could not tell apart give way to the latest.
  const double least_step = curve.size() < kMostPoints / 2 ? 0 : tally.seconds / kMostPoints * 8;
  if (curve.size() > 1 && tally.seconds - curve[curve.size() - 2].first < least_step)
    curve.pop_back();
  curve.emplace_back(tally.seconds, tally.coverage);
}

}  // namespace

Campaign::Campaign(CampaignOptions its_options)
    : options(std::move(its_options)), seed(options.seed.value_or(std::random_device()())) {
  const std::string name = printable(options.folder.native());
  const Path ledger = options.folder / kLedgerName;
  create_directories(options.folder);
  lock_ = Descriptor::open(options.folder, O_RDONLY | O_DIRECTORY);
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0)
    fail(kUsageError, "another campaign is running in " + name);
  if (exists(ledger)) {
    ledger_ = Ledger::parse(harness::read_file(ledger), ledger);
  } else if (!is_empty(options.folder)) {
    fail(kUsageError, name + " is not empty, and holds no campaign");
  }
  ledger_.directory = std::filesystem::current_path();
  save_ledger();
  create_directory(options.folder / "finds");
  harness::catch_stop_signals();
}

Path Campaign::enlist(Subject& subject, std::string_view coverage_unit) {
  ledger_.targets[subject.name].unit = coverage_unit;
  // Whoever deletes the input of a find is done with it.
  std::erase_if(ledger_.finds, [&](const Find& find) { return !exists(path_of(find)); });
  for (Find& find : ledger_.finds) {
    if (find.target != subject.name) continue;
    harness::show_progress("trying " + printable(find.file) + " again");
    const Files input = generator::read_files(path_of(find), SIZE_MAX).value();
    const Trial trial = retry(subject, input);
    if (harness::stop_requested()) break;
    find.fixed = !trial.symptom;
    find.symptom = trial.symptom.value_or(find.symptom);
    if (!find.fixed && !find.loop.empty()) find.loop = subject.loop_of(input);
    find.command = subject.command_for(path_of(find));
  }
  Path corpus = options.folder / "corpus" / subject.name;
  create_directories(corpus);
  return corpus;
}

void Campaign::run(const std::function<bool(unsigned)>& step) {
  start_ = Clock::now();
  const Status status = attempt([&] {
    harness::run_workers(options.jobs, [&](unsigned worker) {
      while (time_left() > Seconds() && step(worker)) {
      }
    });
  });
  harness::show_progress({});
  save_ledger();
  must(status);
}

Seconds Campaign::time_left() const {
  return harness::stop_requested() ? Seconds() : options.time - Seconds(Clock::now() - start_);
}

void Campaign::account(const Subject& subject, const Tally& work) {
  const std::scoped_lock lock(mutex_);
  Tally& tally = ledger_.targets[subject.name];
  tally.seconds += work.seconds;
  tally.cpu_seconds += work.cpu_seconds;
  tally.runs += work.runs;
  if (work.corpus != 0) tally.corpus = work.corpus;
  if (!work.remark.empty()) tally.remark = work.remark;
  if (work.coverage != 0) {
    tally.coverage = work.coverage;
    extend_curve(tally);
  }
  const Clock::time_point now = Clock::now();
  if (now - saved_ > kSaveInterval) save_ledger();
  if (now - shown_ < kProgressInterval) return;
  shown_ = now;
  const Tally total = ledger_.total();
  harness::show_progress(std::format("{} left, {} {}, {}",
                                     duration_text(std::max(time_left().count(), 0.0)),
                                     total.coverage, total.unit, headline(ledger_)));
}

// An input that has all that a known find needs is taken for that find. If it hides another, an
// input without the first will show it.
bool Campaign::count_hit(const Subject& subject, const Trial& trial,
                         const std::optional<Diagnosis>& diagnosis, const std::string& loop) {
  const std::scoped_lock lock(mutex_);
  for (Find& known : ledger_.finds) {
    const bool is_alike = trial.hurried ? known.symptom.is_runaway()
                                        : known.symptom.summary == trial.symptom->summary;
    if (known.fixed || known.target != subject.name || !is_alike) continue;
    const bool has_its_needs =
        !diagnosis || std::ranges::includes(diagnosis->traits, known.essence);
    if (!has_its_needs && (loop.empty() || loop != known.loop)) continue;
    ++known.hits;
    return true;
  }
  return false;
}

void Campaign::triage(Subject& subject, const Files& input,
                      const std::optional<Diagnosis>& diagnosis, Trial trial) {
  if (count_hit(subject, trial, diagnosis)) return;
  const std::string loop =
      diagnosis && trial.symptom->kind == Symptom::Kind::hang ? subject.loop_of(input) : "";
  if (count_hit(subject, trial, diagnosis, loop)) return;
  const Trial again = subject.run(input, diagnosis, Pace::patient);
  if (again.symptom) {
    trial = again;
  } else if (trial.symptom->is_runaway()) {
    return;  // It was only slow, or the machine was.
  } else if (!harness::stop_requested()) {
    trial.symptom->details.insert(0, "The input did not fail when it was tried again.\n\n");
  }
  if (count_hit(subject, trial, diagnosis)) return;

  const Files reduced =
      again.symptom ? subject.reduce(input, *trial.symptom, options.reduce_time) : input;
  const std::optional<Diagnosis> its_diagnosis = subject.diagnose(reduced);
  Find find{.target = subject.name,
            .symptom = *trial.symptom,
            .essence = essence_of(*trial.symptom, its_diagnosis),
            .loop = trial.symptom->kind == Symptom::Kind::hang ? loop : "",
            .size = size_of(reduced),
            .original_size = size_of(input)};
  if (again.symptom && !find.symptom.is_runaway()) {
    const Trial last = subject.run(reduced, its_diagnosis, Pace::patient);
    if (last.symptom) find.symptom.details = last.symptom->details;
  }
  keep(subject, std::move(find), reduced);
}

void Campaign::keep(const Subject& subject, Find find, const Files& input) {
  const std::scoped_lock lock(mutex_);
  for (Find& known : ledger_.finds) {
    if (known.fixed || !explains(known, find)) continue;
    ++known.hits;
    return;
  }
  find.found_after = ledger_.total().cpu_seconds;
  size_t number = ledger_.finds.size();
  do {
    find.file = std::format("find-{}.data", ++number);
  } while (exists(path_of(find)));
  find.command = subject.command_for(path_of(find));
  save(input, path_of(find));

  // It may be a plainer case of earlier finds.
  std::erase_if(ledger_.finds, [&](const Find& known) {
    if (known.fixed || !explains(find, known)) return false;
    find.hits += known.hits;
    find.found_after = std::min(find.found_after, known.found_after);
    remove_all(path_of(known));
    return true;
  });
  ledger_.finds.push_back(std::move(find));
  save_ledger();
}

void Campaign::save_ledger() {
  harness::write_file(options.folder / kLedgerName, ledger_.to_json());
  harness::write_file(options.folder / "report.html", report_page(ledger_));
  saved_ = Clock::now();
}

int Campaign::conclude() {
  save_ledger();
  std::println("{}The report is {}", report_text(ledger_),
               printable((options.folder / "report.html").native()));
  return ledger_.open_finds() == 0 ? 0 : 1;
}

}  // namespace perfref::fuzz
