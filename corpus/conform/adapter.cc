#include "corpus/conform/adapter.h"

#include <nlohmann/json.hpp>

#include <csignal>
#include <format>
#include <fstream>

#include "corpus/conform/scenarios.h"
#include "corpus/conform/words.h"
#include "corpus/harness/files.h"
#include "corpus/vectors/vectors.h"

namespace perfref::conform {
namespace {

using Json = nlohmann::json;
using harness::End;

constexpr int kProtocolVersion = 1;
constexpr int kExitUnsupported = 77;  // As in Automake and Meson.

Path own_folder() { return std::filesystem::read_symlink("/proc/self/exe").parent_path(); }

Path find_adapter(const std::string& name) {
  if (name.contains('/')) return name;
  Lines shipped;
  for (const Path& path : harness::files_in(bundled("adapters"))) {
    if (path.filename() == name) return path;
    shipped.push_back(path.filename());
  }
  fail(kUsageError, std::format("{} is not a shipped adapter: {}. For your own, give a path, "
                                "such as ./{}",
                                quote(name), joined(shipped, ", "), printable(name)));
}

// For such a script, the kernel says only that some file is missing, or a wrong shell runs it.
void require_runnable_script(const std::string& program) {
  if (!program.contains('/') || !std::filesystem::is_regular_file(program)) return;
  std::string start(256, '\0');
  std::ifstream(program).read(start.data(), std::ssize(start));
  const bool has_crlf =
      start.starts_with("#!") && start.substr(0, start.find('\n')).ends_with('\r');
  if (!has_crlf && !start.starts_with("\ufeff#!")) return;
  fail(kUsageError, std::format("{} cannot run, since it has {}. Save it with LF and no BOM",
                                printable(program), has_crlf ? "CRLF line ends" : "a BOM"));
}

void require_one_of(const Lines& known, const std::string& word, std::string_view what) {
  if (holds(known, word)) return;
  fail(kUsageError,
       std::format("{} is no {}. Choose from {}", quote(word), what, joined(known, ", ")));
}

Lines capability_names() {
  Lines names(kRecorderCapabilities.begin(), kRecorderCapabilities.end());
  for (const auto& capability : vectors::capabilities()) names.emplace_back(capability.name);
  return names;
}

Promise promise_in(const Json& description) {
  const Lines orders = {"any", "file", "time"};
  const std::string order = description.value("order", "any");
  require_one_of(orders, order, "order");
  Promise promise{static_cast<Promise::Order>(std::ranges::find(orders, order) - orders.begin())};
  if (!description.contains("prints")) return promise;
  promise.everything = description["prints"] == "everything";
  if (!promise.everything) description["prints"].get_to(promise.keys);
  return promise;
}

// A shell passes on a signal as 128 and its number. Some runtimes exit in place of dying.
bool is_crash(const harness::Outcome& run) {
  constexpr int kRustPanic = 101;
  constexpr std::array kFatal = {SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGKILL, SIGSEGV};
  if (run.end != End::exited) return run.end != End::timed_out;
  const auto said = [&](const char* text) { return run.err.contains(text); };
  return holds(kFatal, run.code - 128) || (run.code == kRustPanic && said("panicked")) ||
         said("Sanitizer: ") || (said("panic: ") && said("goroutine "));
}

}  // namespace

Path bundled(std::string_view name) {
  const Path path = (own_folder() / PERFREF_BUNDLE / name).lexically_normal();
  if (!exists(path)) fail(kSystemError, printable(path.native()) + " is missing. Install again");
  return canonical(path);
}

Adapter::Adapter(const AdapterOptions& options, const std::string& suite)
    : launch_{.args = options.command,
              .caps = {harness::Seconds(options.seconds), options.mebibytes * kMiB}},
      takes_verbs_(!options.adapter.empty()),
      suites_{suite} {
  if (takes_verbs_ == !options.command.empty()) {
    fail(kUsageError, "give either --adapter, or -- and then a command");
  }
  if (takes_verbs_) launch_.args = {find_adapter(options.adapter)};
  require_runnable_script(launch_.args[0]);
  const auto names_file = [](const std::string& word) { return word.contains("{}"); };
  if (takes_verbs_) {
    const bool is_sibling = options.adapter == "perfref" && options.program.empty();
    const Path program = is_sibling ? own_folder() / "perfref" : Path(options.program);
    if (!program.empty()) launch_.variables = {"PERFREF_PROGRAM=" + program.native()};
    describe();
  } else if (suite != "recorder" && std::ranges::none_of(options.command, names_file)) {
    if (suite == "writer") fail(kUsageError, "the command needs {} in place of the file to write");
    lacks_ = {"directory"};  // It reads standard input.
  }
  if (!options.name.empty()) name_ = options.name;
  if (name_.empty()) name_ = Path(launch_.args[0]).filename();
  lacks_.insert(lacks_.end(), options.lacks.begin(), options.lacks.end());
  for (const std::string& name : lacks_) require_one_of(capability_names(), name, "capability");
  if (!serves(suite)) fail(kUsageError, std::format("{} is not a {}", printable(name_), suite));
}

void Adapter::describe() {
  const std::string subject = printable(launch_.args[0]) + " describe";
  harness::Launch launch = with_verb("describe", {});
  launch.caps = {};
  const harness::Outcome run = harness::run(launch);
  if (!run.succeeded()) {
    fail(kUsageError,
         std::format("{}: {}", subject, printable(joined(judge_ending(run).details, ": "))));
  }
  try {
    const Json description = Json::parse(run.out);
    if (description.at("version").get<int>() != kProtocolVersion) {
      fail(kUsageError,
           std::format("{}: this release takes version {}", subject, kProtocolVersion));
    }
    for (const auto& item : description.items()) {
      require_one_of({"version", "name", "suites", "lacks", "order", "prints"}, item.key(),
                     "key of a description");
    }
    name_ = description.value("name", "");
    suites_ = description.value("suites", suites_);
    lacks_ = description.value("lacks", lacks_);
    promise_ = promise_in(description);
  } catch (const Json::exception& error) {
    fail(kUsageError, std::format("{} must print an object such as {{\"version\": 1}}: {}", subject,
                                  printable(shortened(error.what(), 200))));
  }
}

bool Adapter::serves(std::string_view suite) const { return holds(suites_, suite); }
bool Adapter::lacks(std::string_view capability) const { return holds(lacks_, capability); }

harness::Launch Adapter::with_verb(const char* verb, const Args& args) const {
  harness::Launch launch = launch_;
  if (takes_verbs_) launch.args.emplace_back(verb);
  launch.args.insert(launch.args.end(), args.begin(), args.end());
  return launch;
}

harness::Launch Adapter::to_read(const Path& file, bool count_is_enough) const {
  if (!takes_verbs_) return harness::with_file(launch_, file);
  return with_verb("read", count_is_enough ? Args{file, "count"} : Args{file});
}

harness::Launch Adapter::to_write(const Path& text, const Path& file) const {
  harness::Launch launch =
      takes_verbs_ ? with_verb("write", {file}) : harness::with_file(launch_, file);
  launch.input = text;
  return launch;
}

harness::Launch Adapter::to_record(const Args& flags) const { return with_verb("record", flags); }

Judgement judge_ending(const harness::Outcome& run) {
  constexpr size_t kLastLines = 4;
  if (run.succeeded()) return {};
  Lines details = {to_string(run)};
  const std::string_view said = run.err.empty() && !run.out.starts_with('{') ? run.out : run.err;
  const Lines lines = pieces_of(said.substr(said.size() - std::min(said.size(), 8 * kKiB)), "\r\n");
  for (size_t i = lines.size() - std::min(lines.size(), kLastLines); i < lines.size(); ++i) {
    details.push_back(shortened(lines[i], 300));
  }
  if (run.end == End::timed_out) return {Outcome::timed_out, details};
  if (is_crash(run)) return {Outcome::crashed, details};
  if (run.code == 126 || run.code == 127) {
    fail(kUsageError, printable(std::format("the command cannot run: {}", joined(details, ": "))));
  }
  return {run.code == kExitUnsupported ? Outcome::unsupported : Outcome::refused, details};
}

}  // namespace perfref::conform
