#include "perfref/text/dump.h"

#include <charconv>

#include "perfref/cli/commands.h"
#include "perfref/cli/terminal.h"
#include "perfref/text/record_type.h"

namespace perfref::cli {
namespace {

// "A..B", where either may be left out, or "A" alone.
std::optional<DumpOptions::Range> parse_range(std::string_view option, std::string_view text) {
  if (text.empty()) return std::nullopt;
  const auto refuse = [&] {
    fail(kUsageError, std::string(option) + " takes FIRST..LAST, and not " + quote(text),
         "Both are whole numbers, the first no larger than the last. Either may be left out.");
  };
  const auto parse = [&](std::string_view digits, u64& value) {
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
    if (!digits.empty() && (error != std::errc() || end != digits.end())) refuse();
  };
  DumpOptions::Range range;
  const size_t dots = text.find("..");
  parse(text.substr(0, dots), range.first);
  parse(dots == std::string_view::npos ? text : text.substr(dots + 2), range.last);
  if (range.first > range.last) refuse();
  return range;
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
  Result<Reader> reader = Reader::open(command.file);
  if (!reader) return complain(reader.error(), command.file);
  const Status status = dump(*reader, options, print);
  return status ? kExitFine : complain(status.error(), command.file);
}

}  // namespace perfref::cli
