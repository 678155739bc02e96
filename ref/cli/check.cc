#include "perfref/check/check.h"

#include "perfref/check/advice.h"
#include "perfref/cli/commands.h"
#include "perfref/cli/mapped_input.h"
#include "perfref/cli/output_file.h"
#include "perfref/cli/terminal.h"
#include "perfref/cli/verdict.h"

namespace perfref::cli {
namespace {

// Its output goes beside the input.
std::vector<std::string> command_on(std::string file, const char* name, std::string_view suffix) {
  if (file != "-" && file.starts_with('-')) file.insert(0, "./");
  std::string stem = file == "-" ? "perf.data" : file;
  while (stem.ends_with('/')) stem.pop_back();
  if (const Path last = Path(stem).filename(); last == "." || last == "..") {
    stem = std::filesystem::canonical(file);
  }
  return {"perfref", name, std::move(file), "-o", stem.append(".").append(suffix)};
}

// A conversion is for the oldest reader that needs one, among these if any are named.
std::optional<Advice> advise(const Verdict& verdict, const std::vector<std::string>& readers) {
  const Report& report = *verdict.report;
  const auto lacks_parts = [](const Report::Entry& entry) {
    return entry.finding.rule == "directory.parts-missing"_rule;
  };
  if (std::ranges::any_of(report.entries, lacks_parts)) return std::nullopt;  // Those come first.
  if (repair_helps(report))
    return Advice{"to repair it", command_on(verdict.path, "repair", "repaired")};
  if (report.count(Severity::error) != 0) return std::nullopt;
  for (const Profile& reader : profiles()) {
    const bool matters = readers.empty() || std::ranges::count(readers, reader.name) != 0;
    if (!matters || verdict.forecasts.at(reader.column).reaction == Reaction::reads) continue;
    std::vector<std::string> command = command_on(verdict.path, "convert", reader.name);
    command.insert(command.end(), {"--for", std::string(reader.name)});
    if ((report.traits & trait::kPipe) != 0) command.insert(command.end(), {"--layout", "file"});
    return Advice{"to open it in " + reader.title(), std::move(command)};
  }
  return std::nullopt;
}

Verdict judge(const std::string& file, const CheckOptions& options) {
  Progress progress(file);
  Verdict verdict{file, check([&] { return open_mapped(file); }, progress.handler())};
  if (!verdict.report) return verdict;
  for (const Profile& reader : profiles()) {
    verdict.forecasts.push_back(forecast(*verdict.report, reader));
  }
  verdict.advice = advise(verdict, options.readers);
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
    if (is_recording(options.junit)) {
      fail(kUsageError, "the report would overwrite the recording " + printable(options.junit),
           "--junit takes the name of the report.");
    }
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
