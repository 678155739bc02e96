#include "perfref/check/advice.h"

#include <array>

#include "perfref/format/header.h"

namespace perfref {
namespace {

// Repair takes on every error but these, after which no record can be decoded.
constexpr auto kHopeless = std::to_array<Rule>(
    {"file.empty"_rule, "file.wrapped"_rule, "file.other-format"_rule, "header.cut"_rule,
     "directory.no-data"_rule, "attr.none"_rule, "attr.unknown-layout"_rule, "attr.no-id"_rule,
     "attr.id-position"_rule, "attr.sample-id-all"_rule});

constexpr auto kMendedWarnings = std::to_array<Rule>(
    {"header.no-records"_rule, "directory.parts-ignored"_rule, "attr.entry-size"_rule,
     "stream.stray-text"_rule, "compressed.no-feature"_rule, "compressed.empty"_rule,
     "compressed.overlong"_rule, "compressed.several-frames"_rule});

bool has_any(const Report& report, std::span<const Rule> rules) {
  return std::ranges::any_of(report.entries, [&](const Report::Entry& entry) {
    return std::ranges::count(rules, entry.finding.rule) != 0;
  });
}

// Repair knows a header without its magic number by its size, and finds one that comes late.
bool has_no_header(const Report::Entry& entry) {
  const Finding& finding = entry.finding;
  if (finding.rule != "header.magic"_rule) return false;
  for (const ByteOrder order : {ByteOrder::little, ByteOrder::big}) {
    Cursor cursor(finding.excerpt.bytes, order);
    cursor.take(sizeof kMagic);
    const auto size = cursor.read<u64>();
    if (size == FileHeader::kSize || size == FileHeader::kPipeSize) return false;
  }
  return finding.cause.empty() || all_zero(finding.excerpt.bytes);
}

}  // namespace

bool repair_helps(const Report& report) {
  return !has_any(report, kHopeless) && std::ranges::none_of(report.entries, has_no_header) &&
         (report.count(Severity::error) != 0 || has_any(report, kMendedWarnings));
}

}  // namespace perfref
