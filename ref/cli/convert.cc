#include "perfref/rewrite/convert.h"

#include "perfref/base/scanning.h"
#include "perfref/cli/commands.h"
#include "perfref/cli/ranges.h"
#include "perfref/cli/rewriting.h"
#include "perfref/cli/terminal.h"
#include "perfref/rewrite/for_reader.h"

namespace perfref::cli {
namespace {

// A time alone would leave next to nothing, and is more likely meant as a start or an end.
Selection::Times parse_times(const std::string& text) {
  const auto [first, last] = parse_time_range(text);
  if (text.contains("..")) return {first, last};
  fail(kUsageError, "--time takes FIRST..LAST, and not one time", "Either may be left out.");
}

// Each item is a number or a range, such as 0-3.
std::set<i32> parse_numbers(std::string_view option, const std::vector<std::string>& items) {
  constexpr u64 kLongestRange = 65536;
  std::set<i32> numbers;
  for (const std::string& item : items) {
    const size_t dash = item.find('-');
    const auto first = parse_number(item.substr(0, dash));
    const auto last = dash == std::string::npos ? first : parse_number(item.substr(dash + 1));
    if (!first || !last || *last > INT32_MAX || *last - *first >= kLongestRange || *first > *last) {
      fail(kUsageError,
           std::string(option) + " takes numbers such as 0,2-5, and not " + quote(item));
    }
    for (u64 number = *first; number <= *last; ++number) numbers.insert(static_cast<i32>(number));
  }
  return numbers;
}

// The commas between a PMU's slashes belong to the name.
std::vector<std::string> split_events(const std::vector<std::string>& lists) {
  std::vector<std::string> names;
  for (const std::string& list : lists) {
    names.emplace_back();
    for (const char letter : list) {
      if (letter == ',' && std::ranges::count(names.back(), '/') % 2 == 0) {
        names.emplace_back();
      } else {
        names.back() += letter;
      }
    }
  }
  return names;
}

FormRequest form_of(const ConvertCommand& command) {
  FormRequest form{.layout = parse_layout(command.layout)};
  if (command.level != 0) form.level = command.level;
  if (command.compressed_type != 0) form.compressed_type = RecordType{command.compressed_type};
  if (form.level || form.compressed_type) form.compress = true;
  if (command.compress == "none" && form.compress) {
    fail(kUsageError, "--compress none takes neither --level nor --compressed-type");
  }
  if (!command.compress.empty()) form.compress = command.compress == "zstd";
  if (!command.attrs.empty()) form.attrs_after_data = command.attrs == "after";
  if (form.attrs_after_data == true && form.layout == Layout::pipe) {
    fail(kUsageError, "a pipe cannot have its attrs after its data");
  }
  return form;
}

ConvertOptions options_of(const ConvertCommand& command) {
  ConvertOptions options{.form = form_of(command),
                         .selection = {.events = split_events(command.events),
                                       .cpus = parse_numbers("--cpu", command.cpus),
                                       .pids = parse_numbers("--pid", command.pids)},
                         .redact = command.redact,
                         .force = command.force};
  if (command.time) options.selection.times = parse_times(*command.time);
  if (!command.reader.empty()) {
    options.reader = &require_profile(command.reader);
    if (options.form.compressed_type == RecordType::compressed2 &&
        !options.reader->reads("compressed.newer-type"_rule)) {
      fail(kUsageError, options.reader->title() + " cannot read compressed records of type 83");
    }
  }
  if (!command.endian.empty()) {
    options.order = command.endian == "big" ? ByteOrder::big : ByteOrder::little;
  }
  return options;
}

// A fault that has no place, or lies at the very start, is not damage to a recording.
Finding with_remedy(Finding fault) {
  if (fault.place.offset.value_or(0) != 0) {
    fault.cause += fault.cause.empty() ? "" : " ";
    fault.cause += "Run perfref repair first, to recover what is whole.";
  }
  return fault;
}

}  // namespace

int run_convert(const ConvertCommand& command) {
  const ConvertOptions options = options_of(command);
  Rewriting rewriting(command.file, command.output);
  Result<Ledger> ledger = [&] {
    Progress progress(command.file);
    return convert([&] { return open_input(command.file); }, options, rewriting.opener(),
                   progress.handler());
  }();
  if (!ledger) return complain(with_remedy(ledger.error()), command.file);
  if (const auto staged = rewriting.staged();
      staged && options.reader != nullptr && !ledger->refuses()) {
    audit(must(check(*staged)), *options.reader, *ledger);
  }
  if (ledger->refuses()) {
    rewriting.report(*ledger, command.json);
    fail(kBadInput, "not converted, as samples would be lost or misread",
         "Give --force to go on all the same.");
  }
  rewriting.carry_kernel_copies(!command.redact, *ledger);
  rewriting.commit();
  rewriting.report(*ledger, command.json);
  return kExitFine;
}

}  // namespace perfref::cli
