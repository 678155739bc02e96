#include "fuzz/campaign/subject.h"

#include <fcntl.h>

#include <charconv>
#include <format>
#include <regex>

#include "corpus/harness/files.h"
#include "corpus/harness/workers.h"
#include "fuzz/campaign/tracer.h"
#include "fuzz/mutator/reducer.h"
#include "perfref/file/staged_output.h"
#include "perfref/text/escape.h"

namespace perfref::fuzz {
namespace {

using harness::End;
using harness::Launch;
using harness::Outcome;
using Kind = Symptom::Kind;
using Refusals = SubjectOptions::Refusals;

std::optional<u64> whole_number(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  text = text.substr(0, text.find_last_not_of(kSpace) + 1);
  u64 number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number)
                                                                  : std::nullopt;
}

// This runs for every trial, so it does without the staging that `save` has.
Path lay_out(const Files& files, const Path& folder) {
  Path path = folder / "input.data";
  if (files.size() > 1) create_directory(path);
  for (const auto& [name, bytes] : files) {
    const Path part = files.size() > 1 ? path / name : path;
    file_sink(Descriptor::open(part, O_WRONLY | O_CREAT), part)->write(0, bytes);
  }
  return path;
}

// The folder's name is random, and would make each message differ.
void forget_folder(const Path& folder, std::string& text) {
  const std::string prefix = folder / "";
  std::string rest;
  size_t from = 0;
  for (size_t at = 0; (at = text.find(prefix, from)) != std::string::npos;
       from = at + prefix.size()) {
    rest.append(text, from, at - from);
  }
  if (from != 0) text = rest.append(text, from);
}

std::string traced(Launch launch, Seconds patience) {
  launch.args.insert(launch.args.begin(), {"/proc/self/exe", kTraceCommand,
                                           std::format("{:f}", patience.count()), "--"});
  // The tracer needs time and memory of its own.
  launch.caps.time = patience + Seconds(10);
  launch.caps.memory += 512 * kMiB;
  const Outcome outcome = harness::run(launch);
  return outcome.succeeded() ? outcome.out : "";
}

bool is_same(const Trial& trial, const Symptom& symptom) {
  return trial.hurried ? symptom.is_runaway()
                       : trial.symptom && trial.symptom->summary == symptom.summary;
}

}  // namespace

Pattern compile_pattern(const std::string& expression) {
  try {
    return [regex = std::regex(expression)](std::string_view text) -> std::optional<std::string> {
      for (const std::string_view line : lines_of(text)) {
        std::match_results<std::string_view::iterator> match;
        if (std::regex_search(line.begin(), line.end(), match, regex))
          return match[match.size() > 1 ? 1 : 0];
      }
      return std::nullopt;
    };
  } catch (const std::regex_error& error) {
    fail(kUsageError, quote(expression) + " is no regular expression: " + error.what());
  }
}

std::optional<Diagnosis> Subject::diagnose(const Files& input) const {
  return options_.takes_recordings ? std::optional(Diagnosis(input)) : std::nullopt;
}

// Waiting out the cap for every hang would leave no time for anything else.
Seconds Subject::hurried_time() {
  const std::scoped_lock lock(mutex_);
  const Seconds cap = options_.launch.caps.time;
  return std::min(cap, 4 * usual_.value_or(cap) + Seconds(0.03));
}

Outcome Subject::launch(const Launch& launch, Pace pace) {
  Launch limited = launch;
  if (pace == Pace::hurried) limited.caps.time = hurried_time();
  Outcome outcome = harness::run(limited);
  // It may only have been waiting for a busy machine.
  if (outcome.end == End::timed_out && limited.caps.time < launch.caps.time &&
      outcome.cpu < outcome.wall / 8) {
    limited.caps.time = std::min(launch.caps.time, 3 * limited.caps.time);
    outcome = harness::run(limited);
  }
  const std::scoped_lock lock(mutex_);
  if (outcome.end == End::exited || outcome.end == End::signalled) {
    usual_ = std::max(outcome.wall, 0.9 * usual_.value_or(Seconds()));
  }
  return outcome;
}

void Subject::judge(Trial& trial, const std::optional<Diagnosis>& diagnosis) const {
  const Outcome& outcome = trial.outcome;
  if (outcome.end == End::stopped) return;
  if (options_.failure) {
    const auto match = options_.failure(outcome.err + '\n' + outcome.out);
    if (match) trial.symptom = Symptom{Kind::refusal, "output that matches", true, *match};
    return;
  }
  const bool is_valid = diagnosis && diagnosis->is_valid();
  trial.symptom = symptom_of(outcome);
  if (trial.symptom && trial.symptom->kind == Kind::refusal &&
      options_.refusals != Refusals::all_fail &&
      (options_.refusals == Refusals::allowed || !is_valid)) {
    trial.symptom.reset();
  }
  if (trial.symptom || !outcome.succeeded() || !options_.counts || !is_valid) return;

  const std::optional<std::string> matched =
      options_.count ? options_.count(outcome.out) : outcome.out;
  const std::optional<u64> count = whole_number(matched.value_or("0"));
  const u64 samples = diagnosis->samples;
  trial.counted = matched && count;
  if (!count || count == samples) return;
  trial.symptom =
      Symptom{Kind::wrong_count, count < samples ? "too few samples" : "too many samples", false,
              std::format("The recording is valid and has {}, but the program counted {}.",
                          counted(samples, "sample"), *count)};
}

Trial Subject::run(const Files& input, const std::optional<Diagnosis>& diagnosis, Pace pace) {
  const harness::TempDir folder;
  const Launch command = with_file(options_.launch, lay_out(input, folder.path()));
  Trial trial{launch(command, options_.takes_recordings ? pace : Pace::patient)};
  trial.hurried = trial.outcome.end == End::timed_out && trial.outcome.wall < command.caps.time;
  forget_folder(folder.path(), trial.outcome.out);
  forget_folder(folder.path(), trial.outcome.err);
  judge(trial, diagnosis);
  if (trial.symptom && trial.symptom->kind == Kind::crash && !trial.symptom->located) {
    const std::string site = traced(command, command.caps.time);
    trial.symptom->located = !site.empty();
    if (!site.empty()) trial.symptom->summary += " at " + site;
  }
  return trial;
}

std::string Subject::loop_of(const Files& input) {
  const harness::TempDir folder;
  return traced(with_file(options_.launch, lay_out(input, folder.path())), 2 * hurried_time());
}

Files Subject::reduce(const Files& input, const Symptom& symptom, Seconds time) {
  const auto start = harness::Clock::now();
  const std::optional<Diagnosis> original = diagnose(input);
  const auto reduced_at = [&](Pace pace) {
    return fuzz::reduce(input, [&](const Files& candidate) -> std::optional<bool> {
      if (harness::stop_requested() || harness::Clock::now() - start > time) return std::nullopt;
      const std::optional<Diagnosis> diagnosis = diagnose(candidate);
      if (original && !std::ranges::includes(original->flaws, diagnosis->flaws)) return false;
      if (!is_same(run(candidate, diagnosis, pace), symptom)) return false;
      harness::show_progress(
          std::format("reducing: {} of {} bytes are left", size_of(candidate), size_of(input)));
      return true;
    });
  };
  Files reduced = reduced_at(Pace::hurried);
  if (!symptom.is_runaway() || is_same(run(reduced, diagnose(reduced), Pace::patient), symptom))
    return reduced;
  return reduced_at(Pace::patient);
}

std::string Subject::command_for(const Path& file) const {
  const std::string path = absolute(file);
  const std::string word = as_shell_word(path);
  // An argument that holds more than the path may be a script, which would split or expand it.
  const auto embeds = [](const std::string& arg) { return arg != "{}" && arg.contains("{}"); };
  if (word != path && std::ranges::any_of(options_.launch.args, embeds))
    return as_command_line(with_file(options_.launch, "/dev/fd/3").args) + " 3< " + word;
  const Launch command = with_file(options_.launch, path);
  return as_command_line(command.args) +
         (command.input == options_.launch.input ? "" : " < " + word);
}

void save(const Files& files, const Path& path) {
  if (Descriptor stream = open_stream(path)) {
    if (files.size() > 1) fail(kUsageError, "a directory cannot be written to a stream");
    return pipe_sink(std::move(stream), "the output")->write(0, files.at("data"));
  }
  StagedOutput staged(path, files.size() > 1);
  for (const auto& [name, bytes] : files) staged.output()(name)->write(0, bytes);
  staged.commit(StagedOutput::Earlier::replace);
}

}  // namespace perfref::fuzz
