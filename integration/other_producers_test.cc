// Files that perfref did not write: what each perf makes here, and a folder of public recordings.
#include <nlohmann/json.hpp>

#include <map>
#include <sstream>

#include "support.h"

namespace perfref::test {
namespace {

using testing::HasSubstr;
using Json = nlohmann::json;

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> pieces;
  std::istringstream in(text);
  for (std::string piece; std::getline(in, piece, separator);) pieces.push_back(piece);
  return pieces;
}

Json stats_of(const std::string& file) {
  return Json::parse(run({kPerfref, "stats", "--json", file}).out);
}

std::string perf_counts(const std::string& perf, const std::string& file) {
  return run({perf, "report", "--stats", "-f", "-i", file}).out;
}

// Passes `check`, and means the same after dump and assemble, to `diff` and to these perfs.
void expect_sound(const std::string& file, const std::vector<std::string>& witnesses) {
  SCOPED_TRACE(file);
  const Outcome checked = run({kPerfref, "check", file});
  EXPECT_EQ(checked.status, 0) << checked.out;
  const TempDir directory;
  const std::string copy = directory / "copy";
  write_file(directory / "text", run({kPerfref, "dump", file}).out);
  ASSERT_EQ(run({kPerfref, "assemble", directory / "text", "-o", copy}).err, "");
  const Outcome compared = run({kPerfref, "diff", file, copy});
  EXPECT_EQ(compared.status, 0) << compared.out;
  for (const std::string& perf : witnesses) {
    // A perf that refuses the original may well read the copy, whose tables are in order.
    const std::string counts = perf_counts(perf, file);
    if (!counts.empty()) {
      EXPECT_EQ(perf_counts(perf, copy), counts) << perf;
    }
  }
}

struct Recipe {
  const char* name;
  const char* script;  // For sh, with perf as $1 and the workload as $2. It writes out*.
  const char* type;    // Of a record that must then be there.
  Needs needs = Needs::own_command;
};

std::ostream& operator<<(std::ostream& out, const Recipe& recipe) { return out << recipe.name; }

class MadeByPerf : public testing::TestWithParam<Recipe> {};

#define RECORD R"("$1" record -q -N --no-bpf-event )"
#define FAULTS R"( -e page-faults:u -c 1 -- "$2" touch 2000 )"

INSTANTIATE_TEST_SUITE_P(
    , MadeByPerf,
    testing::Values(
        Recipe{"Stat", R"("$1" stat record -o out -e task-clock:u,faults:u -- "$2" touch 9)", "76"},
        Recipe{"InjectToFile", RECORD "-o -" FAULTS R"(| "$1" inject -i - -o out)", "9"},
        Recipe{"InjectBuildIds", RECORD "-o -" FAULTS R"(| "$1" inject -b -i - > out)", "9"},
        Recipe{"Threads", RECORD "-o out --threads -z" FAULTS, "9"},
        Recipe{"SwitchOutput", RECORD "-o out --switch-output=20K -m 8" FAULTS, "3"},
        Recipe{"Overwrite", RECORD "-o out --overwrite -m 4" FAULTS, "9"},
        Recipe{"LeaderSampling", RECORD R"(-o out -e '{cpu-clock:u,faults:u}:S' -- "$2" spin 30)",
               "9"},
        Recipe{"Tracepoints", RECORD R"(-o out -e sched:sched_process_exec -- "$2" touch 1)", "9",
               Needs::every_task}),
    testing::PrintToStringParamName());

TEST_P(MadeByPerf, IsSound) {
  SKIP_WITHOUT_PERF();
  SKIP_UNLESS_RECORDABLE(GetParam().needs);
  for (const std::string& perf : perfs()) {
    SCOPED_TRACE(perf);
    const TempDir directory;
    const Outcome made = run({"/bin/sh", "-c", GetParam().script, "sh", perf, kWorkload},
                             {.prepare = [&] { current_path(directory.path()); }});
    if (made.status != 0 && GetParam().needs == Needs::every_task) {
      GTEST_SKIP() << "perf cannot use tracepoints here: " << made.err;
    }
    ASSERT_EQ(made.status, 0) << made.err;
    u64 found = 0;
    for (const auto& entry : std::filesystem::directory_iterator(directory.path())) {
      expect_sound(entry.path(), {perf});
      found += stats_of(entry.path())["records"].value(GetParam().type, 0U);
    }
    EXPECT_GT(found, 0U);
  }
}

// The folder holds wild/manifest.tsv with the files that it lists, and damaged/.
class PublicRecordings : public testing::Test {
 protected:
  void SetUp() override {
    const char* folder = secure_getenv("PERFREF_RECORDINGS");
    if (folder == nullptr) GTEST_SKIP() << "PERFREF_RECORDINGS names no folder of recordings";
    folder_ = folder;
  }

  [[nodiscard]] std::vector<std::map<std::string, std::string>> manifest() const {
    const std::vector<std::string> lines = split(read_file(folder_ / "wild/manifest.tsv"), '\n');
    const std::vector<std::string> columns = split(lines.at(0), '\t');
    std::vector<std::map<std::string, std::string>> rows(lines.size() - 1);
    for (size_t row = 0; row < rows.size(); ++row) {
      const std::vector<std::string> cells = split(lines[row + 1], '\t');
      for (size_t i = 0; i < cells.size(); ++i) rows[row][columns.at(i)] = cells[i];
      rows[row]["file"] = folder_ / "wild" / rows[row]["file"];
    }
    EXPECT_FALSE(rows.empty());
    return rows;
  }

  Path folder_;
};

TEST_F(PublicRecordings, HaveTheCountsAndProducersOfTheManifest) {
  for (auto& row : manifest()) {
    SCOPED_TRACE(row["file"]);
    Json expected = Json::object();
    for (const std::string& count : split(row["records"], ',')) {
      expected[split(count, '=').at(0)] = std::stoull(split(count, '=').at(1));
    }
    const Json stats = stats_of(row["file"]);
    EXPECT_EQ(stats["records"], expected);
    EXPECT_EQ(stats["samples"], std::stoull(row["samples"]));
    const bool anonymous = row["producer"].contains("not recorded");
    EXPECT_EQ(split(stats["producer"], ' ').at(0),
              anonymous ? "unknown" : split(row["producer"], ' ').at(0));
  }
}

TEST_F(PublicRecordings, AreSoundUnlessUnfinished) {
  for (auto& row : manifest()) {
    if (!row["note"].contains("unfinished")) {
      expect_sound(row["file"], perfs());
    } else {
      EXPECT_THAT(run({kPerfref, "check", row["file"]}).out, HasSubstr("error[file.unfinished]"));
    }
  }
}

TEST_F(PublicRecordings, KeepTheirSamplesAndMeaningWhenRewritten) {
  const TempDir directory;
  for (auto& row : manifest()) {
    SCOPED_TRACE(row["file"]);
    const std::string repaired = directory / "repaired";
    ASSERT_LE(run({kPerfref, "repair", row["file"], "-o", repaired}).status, 1);
    const Json verdict = Json::parse(run({kPerfref, "check", "--json", repaired}).out)["files"][0];
    EXPECT_EQ(verdict["passed"], true);
    EXPECT_EQ(verdict["samples"], std::stoull(row["samples"]));
    if (row["note"].contains("unfinished")) continue;
    EXPECT_EQ(run({kPerfref, "diff", row["file"], repaired}).status, 0);
    const Outcome redacted =
        run({kPerfref, "convert", row["file"], "-o", repaired, "--redact", "--json"});
    EXPECT_EQ(Json::parse(redacted.out)["samples"], verdict["samples"]);
  }
}

TEST_F(PublicRecordings, DamagedOnesGiveTheirTrueCauseFirstAndAreRepaired) {
  for (const auto& [name, rule, samples] : {
           std::tuple("valid-z-unreadable", "compressed.empty", 41),
           std::tuple("lost-tail-z", "compressed.cut-block", 5),
           std::tuple("killed", "file.unfinished", 4116),
           std::tuple("killed-z", "file.unfinished", 16501),
           std::tuple("killed-threads-z", "file.unfinished", 19201),
           std::tuple("disk-full-z", "file.unfinished", 71002),
           std::tuple("disk-full-exit0", "file.unfinished", 5421),
           std::tuple("inject-threads-z", "compressed.joined-streams", 20001),
       }) {
    SCOPED_TRACE(name);
    const Path file = folder_ / "damaged" / (name + std::string(".data"));
    const Json verdict = Json::parse(run({kPerfref, "check", "--json", file}).out)["files"][0];
    EXPECT_EQ(verdict["findings"][0]["rule"], rule);
    EXPECT_EQ(verdict["passed"], std::string_view(name).starts_with("valid"));
    EXPECT_EQ(verdict["samples"], samples);

    const TempDir directory;
    const std::string repaired = directory / "repaired";
    const bool ends_in_a_part = std::string_view(name).starts_with("disk") || samples == 5;
    EXPECT_EQ(run({kPerfref, "repair", file, "-o", repaired}).status, ends_in_a_part ? 1 : 0);
    EXPECT_EQ(run({kPerfref, "check", repaired}).status, 0);
    for (const std::string& perf : perfs()) {
      EXPECT_THAT(perf_counts(perf, repaired),
                  testing::ContainsRegex("SAMPLE events: +" + std::to_string(samples) + " "))
          << perf;
    }
  }
}

}  // namespace
}  // namespace perfref::test
