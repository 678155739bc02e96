// The reader profiles and `convert --for`, with the real programs as the judge.
#include <sys/resource.h>

#include <set>
#include <sstream>

#include "corpus/vectors/vectors.h"
#include "perfref/check/advice.h"
#include "perfref/file/reader.h"
#include "perfref/file/staged_output.h"
#include "perfref/rewrite/convert.h"
#include "perfref/rewrite/for_reader.h"
#include "reader_cases.h"
#include "support.h"

namespace perfref::test {
namespace {

using testing::HasSubstr;

// Without the compressed records, which perf counts only in a file.
struct Counts {
  u64 records = 0;
  u64 samples = 0;
  bool operator==(const Counts&) const = default;
};

Counts counts_in(const Path& path) {
  Counts counts;
  Result<Reader> reader = Reader::open(path);
  while (const RawRecord* record = reader ? reader->next() : nullptr) {
    counts.records += is_compressed_record(record->type) ? 0 : 1;
    counts.samples += record->type == RecordType::sample ? 1 : 0;
  }
  return counts;
}

// A perf that hangs is spinning, so a cap on its CPU time ends it.
Outcome report(const std::string& perf, const char* mode, const Path& path) {
  const auto cap = [] {
    for (const auto& [resource, most] : {std::pair(RLIMIT_CPU, 2U), std::pair(RLIMIT_CORE, 0U)}) {
      const rlimit limit{most, most};
      setrlimit(resource, &limit);
    }
  };
  return run({perf, "report", mode, "-f", "-i", path}, {.prepare = cap});
}

// perf often exits with 0 after giving up, but then prints no counts.
Reaction reaction_in(const Outcome& outcome, const Path& path) {
  const size_t start = outcome.out.rfind("Aggregated stats:");
  if (outcome.status != 0 || start == std::string::npos) return Reaction::refuses;
  std::map<std::string, u64> counts;
  std::istringstream lines(outcome.out.substr(outcome.out.find('\n', start) + 1));
  for (std::string line; std::getline(lines, line) && !line.ends_with("stats:");) {
    std::string type;
    std::string word;
    std::istringstream words(line);
    words >> type >> word;
    words >> counts[type];
  }
  const Counts found{counts["TOTAL"] - counts["COMPRESSED"] - counts["COMPRESSED2"],
                     counts["SAMPLE"]};
  return found == counts_in(path) ? Reaction::reads : Reaction::misreads;
}

// -D does all the work of a report and gives the counts, but its own printing can crash.
Reaction observe(const std::string& perf, const Path& path) {
  const Outcome dumped = report(perf, "-D", path);
  const bool only_dump_crashes =
      dumped.status > 128 && dumped.status != 255 && report(perf, "--stdio", path).status == 0;
  return reaction_in(only_dump_crashes ? report(perf, "--stats", path) : dumped, path);
}

Reaction foretell(const Profile& reader, const Path& path) {
  return forecast(must(check(path)), reader).reaction;
}

Ledger convert_for(const Profile& reader, const Path& input, const Path& output,
                   std::optional<Layout> layout = {}) {
  std::optional<StagedOutput> staged;
  Ledger ledger = must(convert(
      [&] { return open_input(input); },
      {.form = {.layout = layout}, .reader = &reader, .force = true},
      [&](Layout chosen) { return staged.emplace(output, chosen == Layout::directory).output(); }));
  std::filesystem::remove_all(output);
  staged->commit(StagedOutput::Earlier::replace);
  audit(must(check(output)), reader, ledger);
  return ledger;
}

std::string assemble(const TempDir& directory, const std::string& text) {
  write_file(directory / "text", text);
  EXPECT_EQ(run({kPerfref, "assemble", directory / "text", "-o", directory / "in"}).err, "");
  return directory / "in";
}

using Visit = std::function<void(const vectors::Vector&, const Path&)>;

void visit_vector(const vectors::Vector& vector, const Visit& visit) {
  if (vector.large) return;
  SCOPED_TRACE(vector.id);
  const TempDir directory;
  must(vectors::write(vector, directory / "in"));
  visit(vector, directory / "in");
}

void for_each_vector(const Visit& visit) {
  for (const vectors::Vector& vector : vectors::all()) visit_vector(vector, visit);
}

// The first that names each rule, and the first of each topic that names none.
void for_each_kind_of_vector(const Visit& visit) {
  std::set<std::string> seen;
  for (const vectors::Vector& vector : vectors::all()) {
    if (vector.stretch == 0 && seen.insert(vector.rule.empty() ? vector.topic : vector.rule).second)
      visit_vector(vector, visit);
  }
}

TEST(Readers, EachRuleAboutThemHasACase) {
  std::set<std::string, std::less<>> covered;
  for (const ReaderCase& each : reader_cases()) covered.insert(each.rule);
  for (const RuleInfo& rule : rules()) {
    EXPECT_TRUE(!is_about_readers({rule.id}) || covered.contains(rule.id)) << rule.id;
  }
}

TEST(Readers, CheckHoldsAFileToOneAndConvertSaysWhatItChanges) {
  const TempDir directory;
  for (const ReaderCase& each : reader_cases()) {
    SCOPED_TRACE(each.text);
    const std::string file = assemble(directory, each.text);
    EXPECT_EQ(must(check(Path(file))).count(Severity::error), 0U);
    std::string letters;
    for (const Profile& reader : profiles())
      letters += ".M?R"[static_cast<int>(foretell(reader, file))];
    EXPECT_EQ(letters, each.reactions);

    const std::string name(profiles()[each.reactions.find_first_not_of('.')].name);
    const Outcome held = run({kPerfref, "check", "--reader", name, file});
    EXPECT_EQ(held.status, 1);
    EXPECT_THAT(held.out, HasSubstr("error[" + each.rule + "]"));
    const Outcome converted =
        run({kPerfref, "convert", file, "--for", name, "-o", directory / "out"});
    EXPECT_THAT(converted.out, HasSubstr(each.conversion));
    EXPECT_EQ(converted.status, !each.conversion.contains("still") ? 0 : 1);
  }
}

TEST(Readers, EverySoundVectorConvertsForEach) {
  for_each_vector([](const vectors::Vector& vector, const Path& path) {
    if (vector.verdict != vectors::Verdict::accept) return;
    const Path output = path.parent_path() / "out";
    for (const Profile& reader : profiles()) {
      const Ledger ledger = convert_for(reader, path, output, Layout::file);
      EXPECT_FALSE(ledger.has(Effect::harmed))
          << reader.name << ": " << ledger.entries()[0].message();
      EXPECT_EQ(counts_in(output).samples, counts_in(path).samples) << reader.name;
      EXPECT_EQ(must(check(output)).count(Severity::error), 0U) << reader.name;
    }
  });
}

TEST(Advice, NamesRepairJustWhereItMendsADamagedVector) {
  for_each_vector([](const vectors::Vector&, const Path& path) {
    const Report found = must(check(path));
    if (found.count(Severity::error) == 0 && !repair_helps(found)) return;
    const Path output = path.parent_path() / "out";
    const Outcome repaired = run({kPerfref, "repair", path, "-o", output});
    // Only trying shows whether a lost attr table can be found again.
    if (found.entries[0].finding.rule == "attr.table-outside"_rule && repaired.status > 1) return;
    EXPECT_EQ(repair_helps(found), repaired.status <= 1)
        << found.entries[0].finding.rule.id << ": " << repaired.err;
    EXPECT_TRUE(repaired.status > 1 || !repair_helps(must(check(output))));
  });
}

class RealPerf : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    const std::string start = "perf version " + std::string(reader_.version()) + ".";
    for (const std::string& program : perfs()) {
      if (run({program, "--version"}).out.starts_with(start)) perf_ = program;
    }
    if (perf_.empty()) GTEST_SKIP() << "no " << reader_.title() << " in PATH or in PERFREF_PERFS";
  }

  // A sound recording that this perf does not read is converted, and then read.
  void expect_foretold_and_overcome(const Path& path) const {
    const Report found = must(check(path));
    const Reaction foretold = forecast(found, reader_).reaction;
    if (foretold != Reaction::may_fail) {
      EXPECT_EQ(reaction_name(foretold), reaction_name(observe(perf_, path)));
    }
    if (found.count(Severity::error) != 0 || foretold == Reaction::reads) return;
    const Path output = scratch_ / "out";
    if (convert_for(reader_, path, output).has(Effect::harmed)) return;
    EXPECT_EQ(reaction_name(observe(perf_, output)), "reads");
    EXPECT_EQ(counts_in(output).samples, found.samples);
  }

  const Profile& reader_ = require_profile(GetParam());
  std::string perf_;
  TempDir scratch_;
};

INSTANTIATE_TEST_SUITE_P(, RealPerf, testing::Values("perf-6.1", "perf-6.12", "perf-7.3"),
                         [](const auto& each) {
                           std::string name = each.param;
                           std::ranges::replace_if(
                               name, [](char letter) { return std::ispunct(letter) != 0; }, '_');
                           return name;
                         });

TEST_P(RealPerf, DoesWhatIsForetoldWithEachCase) {
  for (const ReaderCase& each : reader_cases()) {
    SCOPED_TRACE(each.text);
    expect_foretold_and_overcome(assemble(scratch_, each.text));
  }
}

TEST_P(RealPerf, DoesWhatIsForetoldWithEachKindOfVector) {
  for_each_kind_of_vector(
      [&](const vectors::Vector&, const Path& path) { expect_foretold_and_overcome(path); });
}

TEST_P(RealPerf, DoesWhatIsForetoldWithEachVector) {
  if (secure_getenv("PERFREF_ALL_VECTORS") == nullptr) {
    GTEST_SKIP() << "it starts perf some 2,000 times, so set PERFREF_ALL_VECTORS to run it";
  }
  for_each_vector(
      [&](const vectors::Vector&, const Path& path) { expect_foretold_and_overcome(path); });
}

// PERFREF_RECORDINGS holds wild/, with a folder for each source, and damaged/.
TEST_P(RealPerf, DoesWhatIsForetoldWithPublicRecordingsAndReadsThemConverted) {
  const char* folder = secure_getenv("PERFREF_RECORDINGS");
  if (folder == nullptr) GTEST_SKIP() << "PERFREF_RECORDINGS names no folder of recordings";
  std::vector<Path> paths;
  for (const auto& entry : std::filesystem::directory_iterator(Path(folder) / "damaged")) {
    if (entry.path().extension() == ".data") paths.push_back(entry);
  }
  for (auto entry = std::filesystem::recursive_directory_iterator(Path(folder) / "wild");
       entry != end(entry); ++entry) {
    if (entry.depth() == 1) paths.push_back(*entry);
  }
  ASSERT_FALSE(paths.empty());
  for (const Path& path : paths) {
    SCOPED_TRACE(path);
    const Report found = must(check(path));
    // --stats is far quicker, but fails on some pipes that a report reads.
    const bool is_pipe = (found.traits & trait::kPipe) != 0;
    const Reaction observed =
        is_pipe ? observe(perf_, path) : reaction_in(report(perf_, "--stats", path), path);
    EXPECT_EQ(reaction_name(forecast(found, reader_).reaction), reaction_name(observed));

    Path input = path;
    if (found.count(Severity::error) != 0) {
      input = scratch_ / ("repaired-" + path.filename().string());
      ASSERT_LE(run({kPerfref, "repair", path, "-o", input}).status, 1);
    }
    const Path output = scratch_ / "out";
    ASSERT_EQ(
        run({kPerfref, "convert", input, "--layout", "file", "--for", GetParam(), "-o", output})
            .status,
        0);
    EXPECT_EQ(reaction_name(reaction_in(report(perf_, "--stats", output), output)), "reads");
    EXPECT_EQ(counts_in(output).samples, found.samples);
  }
}

}  // namespace
}  // namespace perfref::test
