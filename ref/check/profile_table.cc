// What `perf report` does on meeting each finding. Every row comes from running the three programs.
#include "perfref/check/profiles.h"
#include "perfref/format/feature.h"

namespace perfref {
namespace {

constexpr u64 up_to(u64 bit) { return 2 * bit - 1; }

constexpr auto kProfiles = std::to_array<Profile>({
    {"perf-6.1", 0, 128, up_to(attr_flag("sigtrap")), up_to(branch_bit("PRIV_SAVE")), 0, 31},
    {"perf-6.12", 1, 136, up_to(attr_flag("sigtrap")), up_to(branch_bit("COUNTERS")), 0, 31},
    {"perf-7.3", 2, 144, up_to(attr_flag("defer_output")), up_to(branch_bit("COUNTERS")), 7, 34},
});

struct When {
  u64 from = 0;  // These two bound the finding's kind: a record type, a feature id or a size.
  u64 to = UINT64_MAX;
  Traits with = 0;
  std::string_view field;
};

constexpr When kind(u64 only, Traits with = 0) { return {only, only, with}; }

// A letter for each profile:
//   .  reads     M  misreads     ?  may fail     R  refuses
//   F  gives up on this feature, and so on the later ones     f  may do that
struct Row {
  std::string_view rule;
  std::string_view reactions;
  When when = {};
};

using namespace trait;

// The first row that applies counts. Without one, a reader may fail on an error, and reads the
// rest.
// clang-format off
constexpr auto kRows = std::to_array<Row>({
  {"file.empty",                "RRR"},
  {"file.wrapped",              "RRR"},
  {"file.other-format",         "RRR"},
  {"file.unfinished",           "RRR", {.with = kNoDataSize}},
  {"file.unfinished",           "..."},
  {"file.truncated",            "??R", {.with = kDataCut}},
  {"file.truncated",            "ffR"},
  {"header.magic",              "RRR"},
  {"header.size",               "RRR"},
  {"header.cut",                "RRR"},
  {"header.overlap",            "?RR"},
  {"header.attr-size",          "RRR"},
  {"header.old-form",           "RRR", kind(1)},
  {"header.no-records",         "RRR"},
  {"header.no-hostname",        "FFF"},
  {"directory.no-data",         "RRR"},
  {"directory.parts-missing",   "RRR", {.with = kDirectory}},
  {"directory.parts-missing",   "..R"},

  {"attr.entry-size",           "???", {.with = kSeveralEvents}},
  {"attr.none",                 "RRR"},
  {"attr.id-position",          "???", {.with = kPipe}},
  {"attr.id-position",          "RRR"},
  {"attr.sample-id-all",        "???", {.with = kPipe}},
  {"attr.sample-id-all",        "RRR"},
  {"attr.no-id",                "???", {.with = kPipe}},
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
  {"id.section-size",           "??R"},
  {"id.unknown",                "RRR"},
  {"id.unlisted",               "RRR", kind(69)},

  {"feature.table",             "??R"},
  {"feature.outside",           "FFR"},
  {"feature.overrun",           "??R", kind(1)},
  {"feature.overrun",           "...", kind(2)},
  {"feature.overrun",           "...", kind(12)},
  {"feature.overrun",           "ffR"},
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
  {"feature.tracing-data",      "??R"},

  {"record.framing-lost",       "RRR"},
  {"record.size",               "RRR"},
  {"record.past-section",       "RRR"},
  {"stream.cut",                "...", {.with = kPipe}},
  {"stream.cut",                "RRR"},
  {"compressed.joined-streams", "RRR"},
  {"compressed.data-size",      "RRR"},
  {"compressed.not-zstd",       "??R"},
  {"compressed.corrupt",        "RRR"},
  {"compressed.checksum",       "RRR"},
  {"compressed.window",         "RRR"},
  {"compressed.dictionary",     "RRR"},
  {"compressed.cut-block",      "..."},
  {"compressed.cut-record",     "..."},
  {"compressed.unverified",     "..."},
  {"compressed.no-feature",     "RRR"},
  {"compressed.empty",          "RRR"},
  {"compressed.overlong",       "???"},
  {"compressed.several-frames", "RR."},
  {"compressed.newer-type",     "RR."},
  {"record.unaligned",          "..R"},
  {"record.unknown-type",       "RRR", {.to = 63}},
  {"record.unknown-type",       "RRM"},
  {"record.impossible-type",    "RRR", {.to = 0}},
  {"record.impossible-type",    "RRM"},
  {"record.old-form",           "..M", kind(65)},
  {"dialect.private",           "RRM", kind(1)},
  {"dialect.private",           "RR?", kind(2)},
  {"build-id.size",             "??."},
  {"sample.overrun",            "???", {.field = "phys_addr"}},
  {"sample.overrun",            "???", {.field = "cgroup"}},
  {"sample.overrun",            "???", {.field = "data_page_size"}},
  {"sample.overrun",            "???", {.field = "code_page_size"}},
  {"sample.overrun",            "RRR"},
  {"sample.dyn-size",           "RRR"},
  {"sample.empty-group",        "RRR", kind(9)},

  {"reader.newer-record",       "RR."},
  {"reader.newer-feature",      "RR."},
  {"reader.branch-counters",    ".??", kind(1)},
  {"reader.branch-counters",    "?.."},
  {"reader.simd-registers",     "???"},
  {"reader.call-stack",         "???"},
  {"reader.big-endian",         "???", kind(9)},
  {"reader.big-endian",         "RR.", kind(80)},
  {"reader.big-endian",         "RR.", kind(64, kSeveralEvents)},
  {"reader.big-endian",         "..R", kind(0)},
  {"reader.big-endian",         "??."},
  {"reader.dialect-feature",    "ffR"},
  {"reader.socket-id",          "FF."},
  {"reader.topology-padding",   "ffR"},
  {"reader.no-id",              "...", {.with = kPipe}},
  {"reader.no-id",              "RRR"},
  {"reader.tracepoint-raw",     "???"},
  {"reader.trace-in-pipe",      "?.."},
  {"reader.old-build-id",       "??."},
  {"reader.tracing-format",     "?RR"},
  {"reader.trace",              "RR.", kind(7)},
  {"reader.trace",              "RRR"},
});
// clang-format on

// A pipe stops there. A file is read on, unless its records need COMPRESSED or DIR_FORMAT.
Reaction after_giving_up_on(FeatureId feature, Traits traits) {
  if ((traits & kPipe) != 0) return Reaction::refuses;
  if ((traits & kDirectory) != 0 && feature <= FeatureId::dir_format) return Reaction::misreads;
  const bool needed = (traits & kCompressed) != 0 && feature <= FeatureId::compressed;
  return needed ? Reaction::refuses : Reaction::reads;
}

Reaction reaction_for(char letter, u64 kind, Traits traits) {
  if (const size_t rank = std::string_view(".M?R").find(letter); rank != std::string_view::npos) {
    return static_cast<Reaction>(rank);
  }
  const Reaction reaction = after_giving_up_on(FeatureId{kind}, traits);
  return letter == 'f' && reaction != Reaction::reads ? Reaction::may_fail : reaction;
}

}  // namespace

std::span<const Profile> profiles() { return kProfiles; }

Reaction Profile::reaction(Rule rule, u64 kind, Traits traits, std::string_view field) const {
  for (const auto& [id, reactions, when] : kRows) {
    if (id == rule.id && kind >= when.from && kind <= when.to &&
        (traits & when.with) == when.with && (when.field.empty() || when.field == field)) {
      return reaction_for(reactions.at(column), kind, traits);
    }
  }
  return find_rule(rule.id)->severity == Severity::error ? Reaction::may_fail : Reaction::reads;
}

}  // namespace perfref
