#include "perfref/text/assemble.h"

#include <fcntl.h>
#include <unistd.h>

#include "perfref/cli/commands.h"
#include "perfref/cli/output_file.h"
#include "perfref/cli/terminal.h"

namespace perfref::cli {

int run_assemble(const AssembleOptions& options) {
  refuse_to_overwrite({options.file}, options.output);
  if (options.output == "-" && isatty(STDOUT_FILENO) == 1) {
    fail(kUsageError, "a recording is not for a terminal", "Give -o a file, or use a pipe.");
  }
  const auto text = file_source(options.file == "-" ? Descriptor::duplicate(STDIN_FILENO)
                                                    : Descriptor::open(options.file, O_RDONLY),
                                printable(options.file));
  std::optional<OutputFile> output;
  const Status status = assemble(*text, [&](bool is_directory) -> StagedOutput& {
    return output.emplace(options.output, is_directory).staged();
  });
  if (!status) return complain(status.error(), options.file);
  output->commit();
  return kExitFine;
}

}  // namespace perfref::cli
