#include "perfref/cli/rewriting.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "perfref/text/json_string.h"

namespace perfref::cli {
namespace {

namespace fs = std::filesystem;

bool is_standard_output(const std::string& path) {
  struct stat named{};
  struct stat standard{};
  return path == "-" || (stat(path.c_str(), &named) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
                         named.st_dev == standard.st_dev && named.st_ino == standard.st_ino &&
                         path != "/dev/null");
}

bool names_stream(const Path& path) {
  std::error_code reported_on_creating;
  return path == "-" || is_other(status(path, reported_on_creating));
}

volatile std::sig_atomic_t asked_to_stop = 0;

// The second one has its usual effect.
void catch_once(int number, void (*handler)(int)) {
  struct sigaction action{};
  if (sigaction(number, nullptr, &action) != 0 || action.sa_handler == SIG_IGN) return;
  action.sa_handler = handler;
  action.sa_flags = static_cast<int>(SA_RESETHAND);
  sigaction(number, &action, nullptr);
}

// Ctrl-C is how a recorder at the other end of a pipe is stopped, and then its last records are
// still to come. Otherwise the work stops at its next step, so that its temporary file is removed.
void catch_signals(const std::string& input) {
  if (names_stream(input == "-" ? "/dev/stdin" : input)) return catch_once(SIGINT, [](int) {});
  for (const int number : {SIGINT, SIGTERM, SIGHUP})
    catch_once(number, [](int) { asked_to_stop = 1; });
}

std::string as_lines(const Ledger& ledger, const std::string& output) {
  std::string text;
  for (const Ledger::Entry& entry : ledger.entries()) {
    const std::string place = to_string(entry.place);
    text += fmt::format("{:<9}{}{}\n", effect_name(entry.effect), entry.message(),
                        place.empty() ? "" : " (" + place + ")");
  }
  if (ledger.refuses()) return text;
  return text + fmt::format("{:<9}{} in {}, in {}\n", "kept", counted(ledger.samples, "sample"),
                            counted(ledger.records, "record"),
                            output == "-" ? "standard output" : printable(output));
}

std::string as_json(const Ledger& ledger) {
  std::string entries;
  for (const Ledger::Entry& entry : ledger.entries()) {
    entries +=
        fmt::format(R"({}    {{"effect": "{}", "message": {})", entries.empty() ? "\n" : ",\n",
                    effect_name(entry.effect), to_json_string(entry.message()));
    if (!entry.noun.empty()) entries += fmt::format(R"(, "count": {})", entry.count);
    if (!entry.place.part.empty()) entries += R"(, "part": )" + to_json_string(entry.place.part);
    if (entry.place.offset) entries += fmt::format(R"(, "offset": {})", *entry.place.offset);
    entries += "}";
  }
  const bool written = !ledger.refuses();
  return fmt::format(
      "{{\n  \"version\": 1,\n  \"written\": {},\n  \"samples\": {},\n  \"records\": {},\n"
      "  \"entries\": [{}]\n}}\n",
      written, written ? ledger.samples : 0, written ? ledger.records : 0,
      entries.empty() ? "" : entries + "\n  ");
}

}  // namespace

Rewriting::Rewriting(std::string input, std::string output)
    : input_(std::move(input)),
      output_(std::move(output)),
      is_stream_(names_stream(output_)),
      takes_standard_output_(is_standard_output(output_)) {
  refuse_to_overwrite({input_}, output_);
  if (takes_standard_output_ && isatty(STDOUT_FILENO) == 1) {
    fail(kUsageError, "a recording is not for a terminal", "Give -o a file, or use a pipe.");
  }
  if (!is_stream_ || names_stream(input_)) catch_signals(input_);
}

ProgressHandler Rewriting::watcher(Progress& progress) {
  return [&progress](u64 done, u64 total) {
    if (asked_to_stop != 0) fail(kSystemError, "stopped by a signal");
    progress.show(done, total);
  };
}

OpenRecording Rewriting::opener() {
  return [this](Layout layout) -> Output {
    if (is_stream_ && layout == Layout::pipe) {
      return [this](const std::string&) { return pipe_sink(open_stream(output_), "the output"); };
    }
    is_directory_ = layout == Layout::directory;
    return file_.emplace(output_, is_directory_).staged().output();
  };
}

std::optional<Path> Rewriting::staged() {
  if (!file_) return std::nullopt;
  const Path main = file_->staged().main_file();
  return is_directory_ ? main.parent_path() : main;
}

void Rewriting::carry_kernel_copies(bool wanted, Ledger& ledger) {
  if (input_ == "-" || !fs::is_directory(input_)) return;
  for (const fs::directory_entry& entry : fs::directory_iterator(input_)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with("kcore_dir")) continue;
    if (wanted && is_directory_) {
      fs::copy(entry, file_->staged().main_file().parent_path() / name,
               fs::copy_options::recursive | fs::copy_options::copy_symlinks);
    } else {
      ledger.note(Effect::dropped, printable(name) + ", the copy of the kernel's code and symbols");
    }
  }
}

void Rewriting::commit() {
  if (file_) file_->commit();
}

void Rewriting::report(const Ledger& ledger, bool json) const {
  (takes_standard_output_ ? print_aside : print)(json ? as_json(ledger)
                                                      : as_lines(ledger, output_));
}

std::optional<Layout> parse_layout(std::string_view name) {
  for (const Layout layout : {Layout::file, Layout::pipe, Layout::directory}) {
    if (name == layout_name(layout)) return layout;
  }
  return std::nullopt;
}

}  // namespace perfref::cli
