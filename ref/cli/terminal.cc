#include "perfref/cli/terminal.h"

#include <unistd.h>

#include <cstdlib>

#include "perfref/cli/commands.h"
#include "perfref/file/sink.h"

namespace perfref::cli {
namespace {

constexpr std::chrono::milliseconds kProgressInterval(250);
constexpr std::string_view kClearLine = "\r\x1b[K";

}  // namespace

// There is nowhere left to report a failure of this.
void print_aside(std::string_view text) {
  std::ignore = std::fwrite(text.data(), 1, text.size(), stderr);
}

void print(std::string_view text) {
  pipe_sink(Descriptor::duplicate(STDOUT_FILENO), "standard output")->write(0, as_bytes(text));
}

int complain(const Finding& finding, std::string_view file) {
  const bool cannot_run = finding.rule == kSystemError || finding.rule == kUsageError;
  const std::string subject = file.empty() || cannot_run ? "" : printable(file) + ": ";
  const std::string label =
      cannot_run || finding.rule == kBadInput ? "" : formatted("error[{}] ", finding.rule.id);
  print_aside(formatted("perfref: {}{}{}\n", subject, label, to_string(finding)));
  return cannot_run ? kExitCannotRun : kExitFault;
}

bool wants_colour() {
  const char* refusal = secure_getenv("NO_COLOR");
  return isatty(STDOUT_FILENO) == 1 && (refusal == nullptr || *refusal == '\0');
}

Progress::Progress(std::string file)
    : file_(std::move(file)),
      on_terminal_(isatty(STDERR_FILENO) == 1),
      due_(std::chrono::steady_clock::now() + kProgressInterval) {}

Progress::~Progress() {
  if (shown_) print_aside(kClearLine);
}

void Progress::show(u64 done, u64 total) {
  if (!on_terminal_ || std::chrono::steady_clock::now() < due_) return;
  due_ = std::chrono::steady_clock::now() + kProgressInterval;
  shown_ = true;
  const std::string share = total == 0 ? "" : formatted(" of {}", total / kMiB);
  print_aside(formatted("{}{}: {}{} MiB", kClearLine, printable(file_), done / kMiB, share));
}

}  // namespace perfref::cli
