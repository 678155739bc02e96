// The validator against the cases of rule_cases.h.
#include <set>

#include "perfref/check/check.h"
#include "rule_cases.h"
#include "support.h"

namespace perfref::test {
namespace {

using witness::RuleCase;
using witness::Specimen;

constexpr std::array kGroups{witness::container_cases,   witness::event_cases,
                             witness::feature_cases,     witness::framing_cases,
                             witness::compression_cases, witness::record_cases,
                             witness::meaning_cases};

Report report_on(const Specimen& specimen) {
  if (specimen.directory.empty()) return must(check(as_file(specimen.bytes)));
  const ScratchDirectory scratch;
  for (const auto& [name, bytes] : specimen.directory) witness::save(scratch / name, bytes);
  return must(check(scratch / ""));
}

void expect_findings(const Specimen& specimen, const Strings& expected, const Strings& background) {
  Strings found;
  std::string messages;
  for (const Report::Entry& entry : report_on(specimen).entries) {
    const std::string rule(entry.finding.rule.id);
    if (entry.severity != Severity::error && std::ranges::count(background, rule) != 0) continue;
    found.push_back(rule);
    messages += to_string(entry.finding) + "\n";
    EXPECT_FALSE(entry.finding.message.empty());
    EXPECT_TRUE(entry.finding.place.offset || !specimen.directory.empty()) << "it has no offset";
  }
  EXPECT_EQ(found, expected) << messages;
}

void expect_cases(const witness::RuleCases& cases) {
  for (size_t i = 0; i < cases.size(); ++i) {
    const RuleCase& each = cases[i];
    SCOPED_TRACE("case " + std::to_string(i) + ", for " + each.rule);
    expect_findings(each.trigger, {each.rule}, each.background);
    expect_findings(each.twin, {}, each.background);
  }
}

TEST(Rules, OnTheContainer) { expect_cases(witness::container_cases()); }
TEST(Rules, OnEvents) { expect_cases(witness::event_cases()); }
TEST(Rules, OnFeatures) { expect_cases(witness::feature_cases()); }
TEST(Rules, OnFraming) { expect_cases(witness::framing_cases()); }
TEST(Rules, OnCompression) { expect_cases(witness::compression_cases()); }
TEST(Rules, OnTheFormOfRecords) { expect_cases(witness::record_cases()); }
TEST(Rules, OnTheMeaningOfRecords) { expect_cases(witness::meaning_cases()); }

TEST(Rules, EachHasACase) {
  std::set<std::string, std::less<>> covered;
  for (const auto group : kGroups) {
    for (const RuleCase& each : group()) covered.insert(each.rule);
  }
  // Those about readers have their cases in integration/readers_test.cc, where perf is the judge.
  for (const RuleInfo& rule : rules()) {
    if (is_about_readers({rule.id})) covered.emplace(rule.id);
  }
  for (const RuleInfo& rule : rules()) EXPECT_TRUE(covered.contains(rule.id)) << rule.id;
  EXPECT_EQ(covered.size(), rules().size()) << "an id is repeated, or is not in the table";
}

TEST(Findings, RepeatsAreFoldedIntoTheFirst) {
  const Wire short_sample = Wire().u64(0x1000).record(9, 1);
  Recording recording = witness::sound();
  for (int i = 0; i < 100; ++i) recording.add(short_sample).add(witness::kernel_sample());
  const Report report = report_on(recording);
  ASSERT_EQ(report.entries.size(), 1);
  EXPECT_EQ(report.entries[0].count, 100);
  EXPECT_EQ(report.entries[0].finding.place.record, 1);
  EXPECT_EQ(report.samples, 201);
}

TEST(Findings, PointAtTheFieldInsideCompressedData) {
  const Wire records = Wire().u64(0).record(9).add(Wire().u64(900).u64(1).record(9));
  const Report report =
      report_on(witness::declaring({.sample_type = witness::kCallchain})
                    .compression()
                    .add(witness::compressed(81, witness::zstd_frame(records.bytes()))));
  ASSERT_EQ(report.entries.size(), 1);
  const Finding& finding = report.entries[0].finding;
  EXPECT_EQ(finding.place.offset, 104 + 144 + 8);
  EXPECT_EQ(finding.place.inner_offset, 16);
  EXPECT_EQ(finding.place.subject, "SAMPLE");
  EXPECT_EQ(finding.field, "callchain.count");
  EXPECT_EQ(finding.excerpt.offset + finding.excerpt.mark, 24);
  EXPECT_EQ(witness::integer_at(as_text(finding.excerpt.bytes), finding.excerpt.mark,
                                finding.excerpt.mark_size),
            900);
}

TEST(Findings, TooManyMappingsAreNotFollowed) {
  Wire maps;
  for (u64 page = 1; page <= 100'002; ++page) {
    maps.add(Wire()
                 .u32(7)
                 .u32(7)
                 .u64(page << 13)
                 .u64(1)
                 .u64(0)
                 .cstr8("/a")
                 .add(witness::trailer())
                 .record(1, 2));
  }
  const Report report = report_on(witness::sound().add(maps).add(witness::sample(10)));
  EXPECT_TRUE(report.entries.empty());
  EXPECT_EQ(report.unchecked.size(), 1);
}

TEST(Findings, NameTheLikelyCause) {
  const Wire with_index = Wire().u64(1).u64(5).u64(0x10).u64(0x20).u64(1).record(9);
  const Report report =
      report_on(witness::declaring({.sample_type = witness::kBranchStack}).add(with_index));
  ASSERT_EQ(report.entries.size(), 1);
  EXPECT_EQ(report.entries[0].finding.cause, "Is the branch hardware index missing from the attr?");
}

TEST(Findings, AWrongDataSizeIsNotBlamedOnEachFeature) {
  Recording recording = witness::sound();
  for (int i = 0; i < 20; ++i) recording.add(witness::kernel_sample());
  for (const unsigned id : {3, 4, 5, 6, 8, 9}) recording.feature(id, Wire().str("text"));
  recording.feature(7, Wire().u32(2).u32(2)).feature(10, Wire().u64(1 << 20));
  recording.feature(11, Wire().u32(1).str("perf")).feature(21, Wire().u64(10).u64(10));
  const std::string file = recording.file();
  for (const int error : {-32, -16, -8, -1, 1, 8, 16, 32}) {
    SCOPED_TRACE(error);
    expect_findings(witness::patched(file, 48, 8, 21 * 32 + error), {"feature.table"}, {});
  }
}

TEST(Findings, AWrongSizeIsNotBlamedOnTheIdThatItMisplaces) {
  const Wire too_long = Wire().u32(14).u16(0).u16(24).u64(2);
  const Recording recording = Recording()
                                  .event({.sample_type = witness::kIdentifier, .ids = {1}})
                                  .event({.sample_type = witness::kIdentifier, .ids = {2}})
                                  .add(too_long)
                                  .add(Wire().u64(1).record(9));
  expect_findings(recording, {"record.framing-lost"}, {});
}

TEST(Findings, ACutAtAnyByteGivesOneErrorAndNothingElse) {
  const std::string frame = witness::zstd_frame(witness::kernel_sample().bytes());
  const std::string file = witness::sound()
                               .add(witness::compressed(81, frame))
                               .compression()
                               .feature(7, Wire().u32(2).u32(2))
                               .feature(13, Wire().u32(0).u32(0))
                               .file();
  ASSERT_TRUE(report_on(file).entries.empty());
  for (size_t size = 0; size < file.size(); ++size) {
    const Report report = report_on(file.substr(0, size));
    ASSERT_EQ(report.entries.size(), 1) << size;
    ASSERT_EQ(report.count(Severity::error), 1) << size;
  }
}

}  // namespace
}  // namespace perfref::test
