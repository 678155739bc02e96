#include "perfref/cli/rewriting.h"

#include <sys/stat.h>
#include <unistd.h>

#include "perfref/cli/signals.h"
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

std::string as_lines(const Ledger& ledger, const std::string& output) {
  std::string text;
  for (const Ledger::Entry& entry : ledger.entries()) {
    const std::string place = to_string(entry.place);
    text += formatted("{:<9}{}{}\n", effect_name(entry.effect), entry.message(),
                      place.empty() ? "" : " (" + place + ")");
  }
  if (ledger.refuses()) return text;
  return text + formatted("{:<9}{} in {}, in {}\n", "kept", counted(ledger.samples, "sample"),
                          counted(ledger.records, "record"),
                          output == "-" ? "standard output" : printable(output));
}

std::string as_json(const Ledger& ledger) {
  std::string entries;
  for (const Ledger::Entry& entry : ledger.entries()) {
    entries += formatted(R"({}    {{"effect": "{}", "message": {})", entries.empty() ? "\n" : ",\n",
                         effect_name(entry.effect), to_json_string(entry.message()));
    if (!entry.noun.empty()) entries += formatted(R"(, "count": {})", entry.count);
    if (!entry.place.part.empty()) entries += R"(, "part": )" + to_json_string(entry.place.part);
    if (entry.place.offset) entries += formatted(R"(, "offset": {})", *entry.place.offset);
    entries += "}";
  }
  const bool written = !ledger.refuses();
  return formatted(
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
  std::error_code reported_on_opening;
  if (is_other(fs::status(input_ == "-" ? "/dev/stdin" : input_, reported_on_opening)))
    outlast_one_interrupt();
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
  return file_ ? std::optional(file_->staged().present_path()) : std::nullopt;
}

void Rewriting::carry_kernel_copies(bool wanted, Ledger& ledger) {
  if (input_ == "-" || !fs::is_directory(input_)) return;
  for (const fs::directory_entry& entry : fs::directory_iterator(input_)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with("kcore_dir")) continue;
    if (wanted && is_directory_) {
      fs::copy(entry, file_->staged().present_path() / name,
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
