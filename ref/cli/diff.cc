#include "perfref/text/diff.h"

#include "perfref/cli/commands.h"
#include "perfref/cli/terminal.h"

namespace perfref::cli {

int run_diff(const DiffCommand& command) {
  if (command.first == "-" && command.second == "-") {
    fail(kUsageError, "only one of the two can be standard input");
  }
  Result<Reader> first = Reader::open(command.first);
  if (!first) return complain(first.error(), command.first);
  Result<Reader> second = Reader::open(command.second);
  if (!second) return complain(second.error(), command.second);

  int status = kExitFine;
  for (const Difference& found : must(diff(*first, *second, {.time_order = command.time_order}))) {
    print(formatted("{}{}{}\n  < {}\n  > {}\n", found.subject, found.field.empty() ? "" : ": ",
                    found.field, found.first, found.second));
    status = kExitFault;
  }
  if (!first->status()) status = complain(first->status().error(), command.first);
  if (!second->status()) status = complain(second->status().error(), command.second);
  return status;
}

}  // namespace perfref::cli
