#include "perfref/text/dump.h"

#include "perfref/base/scanning.h"
#include "perfref/cli/commands.h"
#include "perfref/cli/mapped_input.h"
#include "perfref/cli/terminal.h"
#include "perfref/text/record_type.h"

namespace perfref::cli {
namespace {

// "A..B", where either may be left out, or "A" alone.
std::optional<DumpOptions::Range> parse_range(std::string_view option, std::string_view text) {
  if (text.empty()) return std::nullopt;
  const size_t dots = text.find("..");
  const std::string_view end = dots == std::string_view::npos ? text : text.substr(dots + 2);
  const auto first = dots == 0 ? 0 : parse_number(text.substr(0, dots));
  const auto last = end.empty() ? UINT64_MAX : parse_number(end);
  if (first && last && *first <= *last) return DumpOptions::Range{*first, *last};
  fail(kUsageError, std::string(option) + " takes FIRST..LAST, and not " + quote(text),
       "Both are whole numbers, the first no larger than the last. Either may be left out.");
}

}  // namespace

int run_dump(const DumpCommand& command) {
  DumpOptions options{.records = parse_range("--records", command.records),
                      .time = parse_range("--time", command.time),
                      .time_order = command.time_order,
                      .offsets = command.offsets};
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
