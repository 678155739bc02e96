#include "corpus/conform/runner.h"

#include <fnmatch.h>
#include <unistd.h>

#include <atomic>
#include <format>
#include <set>

#include "corpus/conform/baseline.h"
#include "corpus/conform/reports.h"
#include "corpus/conform/suite.h"
#include "corpus/conform/words.h"
#include "corpus/harness/files.h"
#include "corpus/harness/workers.h"
#include "perfref/text/escape.h"

namespace perfref::conform {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostSource = 8 * kKiB;

void print(std::string_view text) { harness::write_file("-", text); }

bool matches(const std::string& pattern, const std::string& id) {
  const std::string trimmed = pattern.substr(0, pattern.find_last_not_of('/') + 1);
  return fnmatch(trimmed.c_str(), id.c_str(), FNM_LEADING_DIR) == 0;
}

std::pair<size_t, size_t> shard_of(const std::string& text) {
  if (text.empty()) return {0, 1};
  unsigned short index = 0;
  unsigned short count = 0;
  char rest = 0;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): four digits cannot overflow.
  if (std::sscanf(text.c_str(), "%4hu/%4hu%c", &index, &count, &rest) != 2 || index < 1 ||
      index > count) {
    fail(kUsageError, "--shard takes K/N, with K from 1 to N, and not " + quote(text));
  }
  return {index - 1, count};
}

// Items have an `id`, and may be `large`.
template <class Item>
std::vector<Item> selected(const std::vector<Item>& all, const Selection& selection) {
  for (const Lines* patterns : {&selection.only, &selection.skip}) {
    for (const std::string& pattern : *patterns) {
      if (std::ranges::any_of(all, [&](const Item& item) { return matches(pattern, item.id); }))
        continue;
      fail(kUsageError,
           std::format("no id matches {}. A suite's --list shows them", quote(pattern)));
    }
  }
  const auto [shard, shards] = shard_of(selection.shard);
  std::vector<Item> chosen;
  size_t seen = 0;
  for (const Item& item : all) {
    const auto is_match = [&](const std::string& pattern) { return matches(pattern, item.id); };
    if (!selection.only.empty() && std::ranges::none_of(selection.only, is_match)) continue;
    if (std::ranges::any_of(selection.skip, is_match)) continue;
    if (item.large && !selection.large && !holds(selection.only, item.id)) continue;
    if (seen++ % shards == shard) chosen.push_back(item);
  }
  if (seen == 0) fail(kUsageError, "nothing is selected. Vectors of several GiB need --large");
  return chosen;
}

std::string reproduction(const SuiteOptions& options, const std::string& id) {
  const AdapterOptions& adapter = options.adapter;
  Args words = {options.invoked_as, options.suite, "--only", id, "--keep", "perfref-kept"};
  const auto add = [&](const char* flag, const auto& value, const auto& usual) {
    if (value != usual) words.insert(words.end(), {flag, std::format("{}", value)});
  };
  add("--timeout", adapter.seconds, AdapterOptions().seconds);
  add("--memory", adapter.mebibytes, AdapterOptions().mebibytes);
  add("--adapter", adapter.adapter, "");
  add("--program", adapter.program, "");
  if (!adapter.command.empty()) words.emplace_back("--");
  words.insert(words.end(), adapter.command.begin(), adapter.command.end());
  return as_command_line(words);
}

CaseResult run_case(const Case& test, const Adapter& adapter, const SuiteOptions& options) {
  for (const std::string& need : test.needs) {
    if (adapter.lacks(need)) return {{Outcome::unsupported, {"it lacks " + need}}, test.id};
  }
  const auto start = harness::Clock::now();
  std::optional<harness::TempDir> scratch;
  Trial trial{adapter,
              options.keep.empty() ? scratch.emplace().path() : fs::absolute(options.keep)};
  CaseResult result{test.run(trial), test.id,
                    harness::Seconds(harness::Clock::now() - start).count()};
  if (!result.failed()) return result;
  result.details = pieces_of(joined(result.details, "\n"), "\n");
  result.reason = test.reason;
  result.source = shortened(test.source, kMostSource);
  result.reproduce = reproduction(options, test.id);
  if (scratch) return result;
  for (const std::string& command : trial.commands) result.details.push_back("ran: " + command);
  return result;
}

Results run_cases(const std::vector<Case>& cases, const Adapter& adapter,
                  const SuiteOptions& options) {
  Results results{options.suite, adapter.name(), std::vector<CaseResult>(cases.size())};
  std::atomic<size_t> next = 0;
  harness::catch_stop_signals();
  harness::run_workers(options.jobs, [&](unsigned worker) {
    for (size_t i = next++; i < cases.size() && !harness::stop_requested(); i = next++) {
      if (worker == 0)
        harness::show_progress(std::format("{} of {}: {}", i + 1, cases.size(), cases[i].id));
      results.cases[i] = run_case(cases[i], adapter, options);
    }
  });
  harness::show_progress("");
  if (harness::stop_requested())
    fail(kSystemError, "stopped before the end, so nothing is reported");
  return results;
}

// A run takes a while, so a bad path is refused before it.
void check_outputs(const Lines& outputs, const Lines& inputs) {
  std::set<Path> taken;
  for (const std::string& input : inputs) {
    if (!input.empty()) taken.insert(fs::weakly_canonical(fs::absolute(input)));
  }
  for (const std::string& output : outputs) {
    if (output.empty() || fs::is_other(output)) continue;
    const Path path = fs::weakly_canonical(fs::absolute(output));
    if (!taken.insert(path).second) {
      fail(kUsageError, printable(output) + " is named twice, and would be overwritten");
    }
    if (is_directory(path)) fail_system("write " + printable(output), EISDIR);
    if (output != "-" && access(path.parent_path().c_str(), W_OK) != 0)
      fail_system("write " + printable(output));
  }
}

std::optional<Baseline> load_baseline(const SuiteOptions& options, const std::vector<Case>& all) {
  if (options.baseline.empty()) return std::nullopt;
  const bool is_new = !fs::exists(options.baseline);
  if (is_new && !options.update_baseline) {
    fail(kUsageError, printable(options.baseline) + " does not exist. --update-baseline makes it");
  }
  if (options.update_baseline) check_outputs({options.baseline}, {});
  Lines ids;
  for (const Case& test : all) ids.push_back(test.id);
  return Baseline(is_new ? "" : harness::read_file(options.baseline), options.baseline,
                  options.suite, ids);
}

int list(const std::vector<Case>& cases) {
  std::string text;
  for (const Case& test : cases) {
    text += std::format("{}\t{}\t{}\n", test.id, joined(test.needs, ","), test.reason);
  }
  print(text);
  return 0;
}

}  // namespace

Path Trial::fresh_path(std::string id, std::string_view extension) const {
  std::ranges::replace(id, '/', '_');
  Path path = folder / id.append(extension);
  remove_all(path);
  return path;
}

harness::Launch Trial::noted(harness::Launch launch) {
  Args words = launch.variables;
  if (!words.empty()) words.insert(words.begin(), "env");
  words.insert(words.end(), launch.args.begin(), launch.args.end());
  commands.push_back(as_command_line(words));
  if (launch.input != harness::Launch().input)
    commands.back() += " <" + as_shell_word(launch.input.native());
  launch.variables.push_back("TMPDIR=" + folder.native());  // A killed program cannot tidy up.
  return launch;
}

int run_suite(const SuiteOptions& options) {
  const std::vector<Case> all = options.suite == "reader"   ? reader_cases()
                                : options.suite == "writer" ? writer_cases()
                                                            : recorder_cases();
  const std::vector<Case> cases = selected(all, options.selection);
  if (options.list) return list(cases);
  const Lines outputs = {options.json, options.junit, options.html};
  check_outputs(outputs, {options.baseline,
                          options.adapter.adapter.contains('/') ? options.adapter.adapter : ""});
  std::optional<Baseline> baseline = load_baseline(options, all);
  const Adapter adapter(options.adapter, options.suite);
  if (!options.keep.empty()) fs::create_directories(options.keep);

  Results results = run_cases(cases, adapter, options);
  if (options.update_baseline) {
    baseline->update(results);
    harness::write_file(options.baseline, baseline->text());
  }
  if (baseline) baseline->apply(results);
  if (!holds(outputs, "-")) print(as_text(results, options.verbose));
  if (!options.json.empty()) harness::write_file(options.json, as_json(results));
  if (!options.junit.empty()) harness::write_file(options.junit, as_junit(results));
  if (!options.html.empty()) harness::write_file(options.html, matrix_as_html({&results, 1}));
  return results.is_ok() ? 0 : 1;
}

int write_vectors(const Selection& selection, const Path& folder) {
  const std::vector<vectors::Vector> chosen = selected(vectors::all(), selection);
  must(vectors::write_all(chosen, folder));
  print(std::format("{} in {}\n", counted(chosen.size(), "vector"), printable(folder.native())));
  return 0;
}

int write_matrix(const Lines& result_files, const std::string& html) {
  check_outputs({html}, result_files);
  std::vector<Results> runs;
  for (const std::string& file : result_files) runs.push_back(read_results(file));
  if (!html.empty()) harness::write_file(html, matrix_as_html(runs));
  if (html != "-") print(matrix_as_markdown(runs));
  return 0;
}

}  // namespace perfref::conform
