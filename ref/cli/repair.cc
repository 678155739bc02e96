#include "perfref/rewrite/repair.h"

#include "perfref/cli/commands.h"
#include "perfref/cli/rewriting.h"
#include "perfref/cli/terminal.h"

namespace perfref::cli {

int run_repair(const RepairCommand& command) {
  Rewriting rewriting(command.file, command.output);
  std::optional<Layout> layout = parse_layout(command.layout);
  if (!layout && rewriting.writes_stream()) layout = Layout::pipe;
  Result<Ledger> ledger = attempt([&] {
    Progress progress(command.file);
    return must(repair(open_input(command.file), layout, rewriting.opener(), progress.handler()));
  });
  // A status of 1 would promise a valid output.
  if (!ledger) {
    complain(ledger.error(), command.file);
    return kExitCannotRun;
  }
  rewriting.carry_kernel_copies(true, *ledger);
  rewriting.commit();
  rewriting.report(*ledger, command.json);
  return ledger->has(Effect::dropped) ? kExitFault : kExitFine;
}

}  // namespace perfref::cli
