#include "perfref/check/check.h"

#include "perfref/cli/commands.h"
#include "perfref/cli/output_file.h"
#include "perfref/cli/terminal.h"
#include "perfref/cli/verdict.h"

namespace perfref::cli {
namespace {

Verdict judge(const std::string& file, const CheckOptions& options) {
  Progress progress(file);
  Verdict verdict{file, check(file, [&](u64 done, u64 total) { progress.show(done, total); })};
  if (!verdict.report) return verdict;
  for (const Profile& reader : profiles()) {
    verdict.forecasts.push_back(forecast(*verdict.report, reader));
  }
  for (const std::string& name : options.readers) hold_to(require_profile(name), *verdict.report);
  verdict.allowed = std::erase_if(verdict.report->entries, [&](const Report::Entry& entry) {
    return std::count(options.allow.begin(), options.allow.end(), entry.finding.rule.id) != 0;
  });
  verdict.passed = verdict.report->count(Severity::error) == 0 &&
                   (!options.strict || verdict.report->count(Severity::warning) == 0);
  return verdict;
}

}  // namespace

int run_check(const CheckOptions& options) {
  for (const std::string& rule : options.allow) require_rule(rule);
  for (const std::string& name : options.readers) require_profile(name);
  std::optional<OutputFile> junit;
  if (!options.junit.empty()) {
    refuse_to_overwrite(options.files, options.junit);
    junit.emplace(options.junit, false);
  }

  int status = kExitFine;
  std::vector<Verdict> verdicts;
  for (const std::string& file : options.files) {
    const Verdict& verdict = verdicts.emplace_back(judge(file, options));
    if (!verdict.report) {
      status = complain(verdict.report.error());
    } else if (!options.json && options.junit != "-") {
      print(as_text(verdict, wants_colour()));
    }
    if (!verdict.passed) status = std::max(status, kExitFault);
  }
  if (options.json) print(as_json(verdicts));
  if (junit) {
    junit->staged().output()("data")->write(0, as_bytes(as_junit(verdicts)));
    junit->commit();
  }
  return status;
}

}  // namespace perfref::cli
