// A long run of fuzzing, kept in a folder:
//
//   campaign.json   the ledger
//   report.html     the same, for people
//   corpus/TARGET/  the inputs that reached something new
//   finds/          a reduced input for each find
//
// An engine makes the inputs. The campaign shares out the cores, and reduces and groups what fails.
#pragma once

#include "fuzz/campaign/ledger.h"
#include "fuzz/campaign/subject.h"

namespace perfref::fuzz {

struct CampaignOptions {
  Path folder = "perfref-fuzz.out";
  Seconds time{60};
  unsigned jobs = 1;
  Seconds reduce_time{30};  // For each find.
  std::optional<u64> seed;  // By default, each run has another.
};

// Threads may share one. All of this throws a Failure.
class Campaign {
 public:
  // Takes the folder for itself, and resumes from what is there.
  explicit Campaign(CampaignOptions its_options);

  // Tries the subject's earlier finds again. Gives the folder of its corpus.
  Path enlist(Subject& subject, std::string_view coverage_unit);

  // Calls `step` over and over on each core, until the time is up or a step returns false.
  void run(const std::function<bool(unsigned worker)>& step);
  [[nodiscard]] Seconds time_left() const;

  // Adds the times and the runs, and takes the rest as the latest, where it is set.
  void account(const Subject& subject, const Tally& work);

  // Counts a hit of a known find, or else confirms, reduces and keeps a new one.
  void triage(Subject& subject, const Files& input, const std::optional<Diagnosis>& diagnosis,
              Trial trial);

  // Writes the report, prints the summary, and gives the exit status.
  int conclude();

  const CampaignOptions options;
  const u64 seed;

 private:
  bool count_hit(const Subject& subject, const Trial& trial,
                 const std::optional<Diagnosis>& diagnosis, const std::string& loop = {});
  void keep(const Subject& subject, Find find, const Files& input);
  void save_ledger();
  [[nodiscard]] Path path_of(const Find& find) const {
    return options.folder / "finds" / find.file;
  }

  Descriptor lock_;
  std::mutex mutex_;
  Ledger ledger_;
  harness::Clock::time_point start_ = harness::Clock::now();
  harness::Clock::time_point saved_ = start_;
  harness::Clock::time_point shown_ = start_;
};

}  // namespace perfref::fuzz
