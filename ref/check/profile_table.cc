// What `perf report` does on meeting each finding. Every row comes from running the three programs.
#include "perfref/check/profiles.h"

namespace perfref {
namespace {

constexpr auto kProfiles = std::to_array<Profile>({
    {.name = "perf-6.1", .largest_attr = 128, .column = 0},
    {.name = "perf-6.12", .largest_attr = 136, .column = 1},
    {.name = "perf-7.3", .largest_attr = 144, .column = 2},
});

struct When {
  u64 from = 0;  // These two bound the finding's kind: a record type, a feature id or a size.
  u64 to = UINT64_MAX;
  Traits with = 0;
  std::string_view field;
};

constexpr When kind(u64 only, Traits with = 0) { return {only, only, with}; }

// A letter for each profile:
//   .  reads     M  misreads     R  refuses
//   F  forgets this feature and the later ones, which matters if it needs one to find the records
struct Row {
  std::string_view rule;
  std::string_view reactions;
  When when = {};
};

using namespace trait;

// The first row that applies counts. Without one, an error is misread and anything else is read.
// clang-format off
constexpr auto kRows = std::to_array<Row>({
  {"file.empty",                "RRR"},
  {"file.wrapped",              "RRR"},
  {"file.other-format",         "RRR"},
  {"file.unfinished",           "RRR", {.with = kNoDataSize}},
  {"file.unfinished",           "..."},
  {"file.truncated",            "MMR", {.with = kDataCut}},
  {"file.truncated",            "FFR"},
  {"header.magic",              "RRR"},
  {"header.size",               "RRR"},
  {"header.cut",                "RRR"},
  {"header.overlap",            "MRR"},
  {"header.attr-size",          "MMM"},
  {"header.old-form",           "RRR", kind(1)},
  {"header.no-records",         "RRR"},
  {"header.no-hostname",        "FFF"},
  {"directory.no-data",         "RRR"},
  {"directory.parts-missing",   "MMR"},

  {"attr.table-outside",        "RRR"},
  {"attr.entry-size",           "MMM", {.with = kSeveralEvents}},
  {"attr.none",                 "RRR"},
  {"attr.id-position",          "MMM", {.with = kPipe}},
  {"attr.id-position",          "RRR"},
  {"attr.sample-id-all",        "MMM", {.with = kPipe}},
  {"attr.sample-id-all",        "RRR"},
  {"attr.no-id",                "MMM", {.with = kPipe}},
  {"attr.no-id",                "RRR"},
  {"attr.odd-size",             "...", {.with = kPipe}},
  {"attr.odd-size",             "RRR", {.from = 145}},
  {"attr.odd-size",             "RR.", {.from = 137}},
  {"attr.odd-size",             "R..", {.from = 129}},
  {"attr.newer-size",           "RR.", {.from = 137}},
  {"attr.newer-size",           "R.."},
  {"attr.read-without-id",      "...", {.with = kPipe}},
  {"attr.read-without-id",      "RRR", kind(0)},
  {"attr.tracepoint-format",    "...", {.with = kPipe}},
  {"attr.tracepoint-format",    "RRR"},
  {"id.outside",                "RRR"},
  {"id.section-size",           "MMR"},
  {"id.unknown",                "RRR"},
  {"id.unlisted",               "RRR", kind(69)},

  {"feature.table",             "MMR"},
  {"feature.outside",           "FFR"},
  {"feature.overrun",           "FFR"},
  {"feature.empty",             "..R"},
  {"feature.record-id",         "RRR", kind(0)},
  {"feature.record-id",         "..R", kind(32)},
  {"feature.record-id",         "RR."},
  {"feature.version",           "FFR"},
  {"feature.too-many",          "..R"},
  {"feature.cpu-count",         "..R"},
  {"feature.needs-nrcpus",      "FFR"},
  {"feature.topology",          "..R"},
  {"feature.groups",            "FFR"},
  {"feature.branch-stack",      "RRR"},
  {"feature.compression",       "..R", {.field = "mmap_len"}},
  {"feature.tracing-data",      "MMR"},

  {"record.framing-lost",       "RRR"},
  {"record.size",               "RRR"},
  {"record.past-section",       "RRR"},
  {"stream.cut",                "...", {.with = kPipe}},
  {"stream.cut",                "MMM"},
  {"compressed.joined-streams", "RRR"},
  {"compressed.data-size",      "RRR"},
  {"compressed.not-zstd",       "MMR"},
  {"compressed.corrupt",        "RRR"},
  {"compressed.checksum",       "RRR"},
  {"compressed.window",         "RRR"},
  {"compressed.dictionary",     "RRR"},
  {"compressed.cut-block",      "..."},
  {"compressed.cut-record",     "..."},
  {"compressed.unverified",     "..."},
  {"compressed.no-feature",     "RRR"},
  {"compressed.empty",          "RRR"},
  {"compressed.overlong",       "MMM"},
  {"compressed.several-frames", "MM."},
  {"compressed.newer-type",     "RR."},
  {"record.unaligned",          "..R"},
  {"record.unknown-type",       "RRR", {.to = 63}},
  {"record.unknown-type",       "RRM"},
  {"record.old-form",           "..M", kind(65)},
  {"dialect.private",           "RRM", kind(1)},
  {"sample.overrun",            "MMM", {.field = "phys_addr"}},
  {"sample.overrun",            "MMM", {.field = "cgroup"}},
  {"sample.overrun",            "MMM", {.field = "data_page_size"}},
  {"sample.overrun",            "MMM", {.field = "code_page_size"}},
  {"sample.overrun",            "RRR"},
  {"sample.dyn-size",           "RRR"},
  {"sample.empty-group",        "RRR", kind(9)},

  {"reader.newer-record",       "RR."},
  {"reader.newer-feature",      "RR."},
  {"reader.branch-counters",    "M.."},
  {"reader.dialect-feature",    "FFR"},
  {"reader.trace",              "RRR"},
});
// clang-format on

// COMPRESSED and DIR_FORMAT, which come late in the table.
bool needs_later_feature(u64 forgotten, Traits traits) {
  return ((traits & kCompressed) != 0 && forgotten <= 27) ||
         ((traits & kDirectory) != 0 && forgotten <= 24);
}

}  // namespace

std::span<const Profile> profiles() { return kProfiles; }

Reaction Profile::reaction(Rule rule, u64 kind, Traits traits, std::string_view field) const {
  for (const auto& [id, reactions, when] : kRows) {
    if (id != rule.id || kind < when.from || kind > when.to || (traits & when.with) != when.with ||
        (!when.field.empty() && when.field != field)) {
      continue;
    }
    const char letter = reactions.at(column);
    if (letter == 'R') return Reaction::refuses;
    const bool harmed = letter == 'M' || (letter == 'F' && needs_later_feature(kind, traits));
    return harmed ? Reaction::misreads : Reaction::reads;
  }
  return find_rule(rule.id)->severity == Severity::error ? Reaction::misreads : Reaction::reads;
}

}  // namespace perfref
