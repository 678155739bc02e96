#include "perfref/text/dump.h"

#include "perfref/cli/commands.h"
#include "perfref/cli/mapped_input.h"
#include "perfref/cli/ranges.h"
#include "perfref/cli/terminal.h"
#include "perfref/text/record_type.h"

namespace perfref::cli {

int run_dump(const DumpCommand& command) {
  DumpOptions options{.time_order = command.time_order, .offsets = command.offsets};
  const auto as_range = [](auto ends) { return DumpOptions::Range{ends.first, ends.second}; };
  if (!command.records.empty()) options.records = as_range(parse_record_range(command.records));
  if (!command.time.empty()) options.time = as_range(parse_time_range(command.time));
  for (const std::string& name : command.types) {
    const std::optional<RecordType> type = parse_record_type(name);
    if (!type) {
      fail(kUsageError, "there is no record type " + quote(name),
           "Give a name such as SAMPLE, or a number. `perfref stats` shows those in a file.");
    }
    options.types.insert(*type);
  }
  Result<Reader> reader = open_mapped_reader(command.file);
  if (!reader) return complain(reader.error(), command.file);
  const Status status = dump(*reader, options, print);
  return status ? kExitFine : complain(status.error(), command.file);
}

}  // namespace perfref::cli
