#include "perfref/cli/ranges.h"

#include "perfref/base/result.h"
#include "perfref/base/scanning.h"

namespace perfref::cli {
namespace {

// Nanoseconds, as `dump` shows them, or seconds with a point, as `perf script` does. That cuts off
// the last digits, so `fill` stands in for them.
std::optional<u64> parse_time(std::string_view given, char fill) {
  constexpr size_t kDecimals = 9;
  std::string text(given);
  if (const size_t point = text.find('.'); point != std::string::npos) {
    const size_t decimals = text.size() - point - 1;
    if (decimals == 0 || decimals > kDecimals) return std::nullopt;
    text.erase(point, 1).append(kDecimals - decimals, decimals == 6 ? fill : '0');
  }
  return parse_number(text);
}

std::pair<u64, u64> parse_range(std::string_view option, std::string_view text, auto parse_end,
                                std::string_view each_is) {
  const size_t dots = text.find("..");
  const bool has_dots = dots != std::string_view::npos;
  const std::string_view end = has_dots ? text.substr(dots + 2) : text;
  const auto first = dots == 0 ? 0 : parse_end(text.substr(0, dots), '0');
  const auto last = has_dots && end.empty() ? UINT64_MAX : parse_end(end, '9');
  if (first && last && *first <= *last) return {*first, *last};
  fail(kUsageError, formatted("{} takes FIRST..LAST, and not {}", option, quote(text)),
       first && last ? "The first is larger than the last."
                     : formatted("Each is {}. Either may be left out.", each_is));
}

}  // namespace

std::pair<u64, u64> parse_record_range(std::string_view text) {
  const auto whole = [](std::string_view end, char /*fill*/) { return parse_number(end); };
  return parse_range("--records", text, whole, "a whole number");
}

std::pair<u64, u64> parse_time_range(std::string_view text) {
  return parse_range("--time", text, parse_time,
                     "in nanoseconds, or in seconds with a decimal point");
}

}  // namespace perfref::cli
