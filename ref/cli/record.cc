#include <set>

#include "perfref/cli/commands.h"
#include "perfref/cli/terminal.h"
#include "perfref/record/flags.h"
#include "perfref/record/recorder.h"

namespace perfref::cli {

int run_record(int argc, char** argv) {
  RecordRequest request = parse_record_flags(argc, argv);
  if (request.help) {
    print(record_help());
    return kExitFine;
  }
  // Each event may give the same notice.
  request.notify = [&, said = std::set<std::string>()](const std::string& text) mutable {
    if (!request.quiet && said.insert(text).second) print_aside("perfref: " + text + "\n");
  };
  const RecordSummary summary = must(record(request));
  request.notify(formatted(
      "{}, {} lost, {} bytes in, {} bytes written to {}, ratio {:.2f}",
      counted(summary.samples, "sample"), summary.lost, summary.bytes_in, summary.bytes_written,
      printable(request.output.native()),
      static_cast<double>(summary.bytes_in) / static_cast<double>(summary.bytes_written)));
  return summary.exit_status;
}

}  // namespace perfref::cli
