// perfref-fuzz as its users run it, on a parser whose faults are known.
#include <gmock/gmock.h>

#include "corpus/harness/files.h"
#include "fuzz/campaign/ledger.h"
#include "fuzz/campaign/subject.h"

namespace perfref::fuzz {
namespace {

using harness::Args;
using harness::End;
using harness::Outcome;
using harness::read_file;
using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using testing::UnorderedElementsAre;

constexpr const char* kPerfref = PERFREF_BIN "perfref";
constexpr const char* kFuzz = PERFREF_BIN "perfref-fuzz";
constexpr const char* kFuzzTarget = PERFREF_BIN "buggy-fuzzer";
constexpr const char* kExample = PERFREF_SOURCE "fuzz/example/count_samples.cc";
constexpr const char* kParser = PERFREF_BIN "buggy-parser";

Args operator+(Args first, const Args& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class Fuzzing : public testing::Test {
 protected:
  [[nodiscard]] harness::Launch launch(Args args) const {
    return {.args = std::move(args),
            .caps = {Seconds(280), 8192 * u64{kMiB}},
            .directory = folder.path()};
  }

  [[nodiscard]] Outcome fuzz(const Args& args) const {
    return harness::run(launch(Args{kFuzz} + args));
  }

  [[nodiscard]] Outcome run(const Args& options, const Args& command) const {
    return fuzz(Args{"run", "-o", "out", "-j", "1", "--seed", "1"} + options + Args{"--"} +
                command);
  }

  [[nodiscard]] Ledger ledger() const {
    return Ledger::parse(read_file(folder / "out/campaign.json"), {});
  }

  [[nodiscard]] Args signatures() const {
    Args all;
    for (const Find& find : ledger().finds) all.push_back(find.signature());
    return all;
  }

  [[nodiscard]] Diagnosis diagnosis(const std::string& name) const {
    return Diagnosis(generator::read_files(folder / name, kMiB).value());
  }

  // Writes the first generated recording on which the parser ends in this way.
  void generate(const std::string& name, const Labels& traits, const Labels& without) const {
    for (u64 seed = 0;; ++seed) {
      generator::Choices choices(seed);
      const Files files =
          write_files(generator::Content(choices), {.chunking = generator::Chunking::open});
      const Labels has = Diagnosis(files).traits;
      const auto lacks = [&](const std::string& trait) { return !has.contains(trait); };
      if (std::ranges::includes(has, traits) && std::ranges::all_of(without, lacks))
        return save(files, folder / name);
    }
  }

  harness::TempDir folder;
};

TEST_F(Fuzzing, RunFindsGroupsAndReducesEachFault) {
  const Args options{"--timeout", "2s", "--memory", "64", "--reduce-time", "2m"};
  Outcome outcome = run(options + Args{"--runs", "900"}, {kParser, "{}"});
  ASSERT_EQ(outcome.code, 1) << outcome.err;
  // On a busy machine the tracer can miss a loop, and then that hang stands apart.
  Args found = signatures();
  EXPECT_GE(std::erase_if(found, [](const std::string& name) { return name.starts_with("hang"); }),
            1U);
  EXPECT_THAT(signatures(), Contains(StartsWith("hang at")).Times(testing::Le(1)));
  EXPECT_THAT(found, UnorderedElementsAre(StartsWith("SIGSEGV"), StartsWith("SIGSEGV"),
                                          "runaway memory, with LOST",
                                          "too few samples, with FINISHED_ROUND, SAMPLE"));
  const std::string page = read_file(folder / "out/report.html");
  int compressed = 0;
  for (const Find& find : ledger().finds) {
    EXPECT_LT(find.size, find.symptom.kind == Symptom::Kind::hang ? find.original_size : 400)
        << find.signature();
    EXPECT_THAT(page, HasSubstr(find.command));
    EXPECT_THAT(outcome.out, HasSubstr(find.command));
    compressed += find.symptom.kind == Symptom::Kind::crash &&
                  diagnosis("out/finds/" + find.file).traits.contains("compression");
    const Outcome again =
        harness::run({.args = {"bash", "-c", find.command}, .caps = {Seconds(2), 64 * kMiB}});
    if (find.symptom.kind == Symptom::Kind::wrong_count) {
      EXPECT_EQ(again.out, "0\n");
      EXPECT_EQ(diagnosis("out/finds/" + find.file).samples, 1U);
    } else {
      EXPECT_EQ(symptom_of(again).value().kind, find.symptom.kind) << find.signature();
    }
  }
  EXPECT_EQ(compressed, 1);

  // Once the parser is mended, the campaign goes on and has nothing to report.
  const Args before = signatures();
  std::filesystem::create_symlink("/bin/true", folder / "buggy-parser");
  outcome = run({"--runs", "10"}, {"./buggy-parser", "{}"});
  EXPECT_EQ(outcome.code, 0) << outcome.out << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("printed no sample count"));
  EXPECT_EQ(signatures(), before);
  EXPECT_EQ(ledger().total().runs, 910U);
}

TEST_F(Fuzzing, RunFindsNothingInTheReference) {
  const Outcome outcome = run({"--runs", "60", "--refusals", "--count", R"(^  "samples": (\d+))"},
                              {kPerfref, "stats", "--json", "-"});
  EXPECT_EQ(outcome.code, 0) << outcome.out << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("and printed a sample count"));
}

TEST_F(Fuzzing, RunCanCountARefusalAsAFind) {
  EXPECT_EQ(
      run({"--runs", "1", "--refusals"}, {"sh", "-c", "echo 'error: <b>no</b> 12' >&2; exit 3"})
          .code,
      1);
  EXPECT_THAT(signatures(), Contains("exit status 3: error: <b>no</b> N"));
  EXPECT_THAT(read_file(folder / "out/report.html"),
              AllOf(HasSubstr("&#60;b&#62;no"), Not(HasSubstr("<b>"))));
}

TEST_F(Fuzzing, RunMutatesTheSeedsThatItIsGiven) {
  harness::write_file(folder / "seed", "a word that no recording has");
  EXPECT_EQ(run({"--runs", "3", "--seeds", "seed"},
                {"sh", "-c", "! grep -q 'no recording' || kill -ILL $$"})
                .code,
            1);
  EXPECT_EQ(read_file(folder / "out/finds/find-1.data"), "no recording");
}

TEST_F(Fuzzing, CtrlCLeavesAReportAndOneFolderServesOneCampaign) {
  harness::Process process(
      launch({kFuzz, "run", "-o", "out", "-t", "8h", "--", "sh", "-c", ": > started"}));
  while (!std::filesystem::exists(folder / "started"))
    ASSERT_FALSE(process.ends_within(Seconds(0.02)));
  EXPECT_THAT(run({}, {"true"}).err, HasSubstr("another campaign is running"));
  kill(process.pid(), SIGINT);
  const Outcome outcome = process.wait();
  EXPECT_TRUE(outcome.succeeded()) << outcome.err;
  EXPECT_THAT(read_file(folder / "out/report.html"), HasSubstr("0 finds in"));
}

TEST_F(Fuzzing, MistakesEndWithStatus2AndTheirCause) {
  const auto refusal = [](const Outcome& outcome) {
    return outcome.code == 2 ? outcome.err : "no refusal";
  };
  EXPECT_THAT(refusal(fuzz({"run"})), HasSubstr("name the program"));
  EXPECT_THAT(refusal(run({}, {"./absent", "{}"})), HasSubstr("cannot run ./absent"));
  EXPECT_THAT(refusal(run({"--runs", "5"}, {"false"})), HasSubstr("refused every valid recording"));
  EXPECT_THAT(refusal(run({"--count", "("}, {"true"})), HasSubstr("is no regular expression"));
  EXPECT_THAT(refusal(run({"--time", "soon"}, {"true"})), HasSubstr("--time"));
  EXPECT_THAT(refusal(fuzz({"run", "-o", ".", "--", "true"})), HasSubstr("holds no campaign"));
  EXPECT_THAT(refusal(fuzz({"campaign", "/bin/true", "-o", "out"})),
              HasSubstr("does not run as a libFuzzer program"));
  harness::write_file(folder / "out/campaign.json", R"({"version": 99})");
  EXPECT_THAT(refusal(run({}, {"true"})), HasSubstr("it has version 99"));
  harness::write_file(folder / "out/campaign.json", R"({"versi)");
  EXPECT_THAT(refusal(run({}, {"true"})), HasSubstr("campaign.json: it is damaged"));
  harness::write_file(folder / "in", "bytes");
  EXPECT_THAT(refusal(fuzz({"reduce", "in", "--", "true"})), HasSubstr("does not fail"));
  EXPECT_THAT(refusal(fuzz({"reduce", "in", "-o", "./in", "--", "false"})),
              HasSubstr("the place of the input"));
}

TEST_F(Fuzzing, ReduceKeepsTheSameFailureAndUsesNoShell) {
  const std::string name = "a b;$(touch x).data";
  generate(name, {"COMM", "SAMPLE"}, {"FORK", "LOST"});
  const std::string before = read_file(folder / name);
  const Outcome outcome = fuzz({"reduce", name, "--", kParser, "{}"});
  ASSERT_TRUE(outcome.succeeded()) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("valid, and still: SIGSEGV"));
  EXPECT_EQ(diagnosis(name + ".reduced").traits, (Labels{"COMM", "compression"}));
  EXPECT_EQ(read_file(folder / name), before);
  EXPECT_EQ(harness::files_in(folder.path()).size(), 2U);
}

TEST_F(Fuzzing, ReduceCanGoByOutputAlone) {
  generate("in", {"SAMPLE"}, {"COMM", "FORK", "LOST", "FINISHED_ROUND"});
  const Outcome outcome = fuzz({"reduce", "in", "-o", "small", "--match", "^[1-9]", "--", kParser});
  ASSERT_TRUE(outcome.succeeded()) << outcome.err;
  EXPECT_EQ(diagnosis("small").traits, Labels{"SAMPLE"});
  EXPECT_EQ(diagnosis("small").samples, 1U);
}

TEST_F(Fuzzing, AProgramsChildrenEndWithIt) {
  const std::string child = "sh -c 'echo $$; : > started; exec sleep 100'";
  for (const std::string start : {"", "setsid ", "setsid -f ", "timeout 100 "}) {
    for (const std::string end : {"sleep 100", "until rm started; do sleep 0.01; done"}) {
      harness::Launch shell = launch({"sh", "-c", std::format("{}{} & {}", start, child, end)});
      std::filesystem::remove(folder / "started");
      std::optional<harness::Process> process(shell);
      while (!process->ends_within(Seconds(0.01)) && process->so_far().out.empty()) continue;
      const int pid =
          std::stoi(end.starts_with("until") ? process->wait().out : process->so_far().out);
      process.reset();
      EXPECT_NE(kill(pid, 0), 0) << shell.args.back();
    }
  }
}

TEST_F(Fuzzing, OneProgramsEndSparesTheChildrenOfAnother) {
  harness::Process other(
      launch({"sh", "-c", "(setsid sleep 100 & echo $! > pid); cat pid; sleep 100"}));
  while (other.so_far().out.empty()) ASSERT_FALSE(other.ends_within(Seconds(0.01)));
  harness::run(launch({"true"}));
  EXPECT_EQ(kill(std::stoi(other.so_far().out), 0), 0);
}

TEST_F(Fuzzing, APatternSeesAllOfALongLine) {
  EXPECT_EQ(compile_pattern(R"(^.*"samples":(\d+))")(std::string(200'000, ' ') + R"("samples":12)"),
            "12");
}

TEST_F(Fuzzing, AFindIsFixedOnlyIfTheCommandRunsAndKeepsPassing) {
  const auto resume = [&](const std::string& script) {
    return run({"--runs", "0"}, {"sh", "-c", script});
  };
  ASSERT_EQ(run({"--runs", "1"}, {"sh", "-c", "kill -ILL $$"}).code, 1);
  const Outcome broken = resume("./absent");
  EXPECT_EQ(broken.code, 2);
  EXPECT_THAT(broken.err, HasSubstr("./absent: not found"));
  EXPECT_EQ(ledger().open_finds(), 1U);
  EXPECT_EQ(resume("echo >> tries; [ $(wc -l < tries) -lt 4 ] || kill -ILL $$").code, 1);
  const Outcome mended = resume("true");
  EXPECT_EQ(mended.code, 0);
  EXPECT_THAT(mended.out, HasSubstr("fixed: SIGILL"));
}

TEST_F(Fuzzing, ACommandReproducesWhereverItsFileLies) {
  harness::write_file(folder / "it's $a file", "bytes");
  for (const Args& args : {Args{"cat", "{}"}, Args{"cat"}, Args{"sh", "-c", "cat {}"}}) {
    const std::string command =
        Subject("cat", {.launch = {args}}).command_for(folder / "it's $a file");
    EXPECT_EQ(harness::run(launch({"bash", "-c", command})).out, "bytes") << command;
  }
}

TEST_F(Fuzzing, ARewrittenFileKeepsItsModeAndALinkItsPlace) {
  namespace fs = std::filesystem;
  fs::create_symlink("file", folder / "link");
  harness::write_file(folder / "link", "first");
  fs::permissions(folder / "file", fs::perms(0640));
  harness::write_file(folder / "link", "second");
  EXPECT_EQ(read_file(folder / "file"), "second");
  EXPECT_EQ(fs::status(folder / "file").permissions(), fs::perms(0640));
}

#define SKIP_WITHOUT_LIBFUZZER() \
  if (!PERFREF_HAS_LIBFUZZER) GTEST_SKIP() << "only the fuzz preset has libFuzzer"

// Without the mutator, libFuzzer would not get past zstd.
TEST_F(Fuzzing, CampaignFindsTheCrashBehindCompressionWithoutSeeds) {
  SKIP_WITHOUT_LIBFUZZER();
  const std::string source = read_file(PERFREF_SOURCE "fuzz/tests/buggy_parser.cc");
  const std::string before = source.substr(0, source.find("compressed) *missing"));
  const std::string place =
      "at buggy_parser.cc:" + std::to_string(std::ranges::count(before, '\n') + 1) + ":";
  const auto is_found = [&] {
    return std::ranges::any_of(
        signatures(), [&](const std::string& signature) { return signature.contains(place); });
  };
  int round = 0;
  do {
    const Outcome outcome =
        fuzz({"campaign", kFuzzTarget, "-o", "out", "-j", "1", "-t", "3s", "--timeout", "1s",
              "--memory", "256", "--reduce-time", "1s", "--seed", std::to_string(round)});
    ASSERT_LE(outcome.code, 1) << outcome.err;
  } while (!is_found() && ++round < 40);
  EXPECT_TRUE(is_found()) << testing::PrintToString(signatures());
}

TEST_F(Fuzzing, TheInstalledMutatorLinksWithOneLine) {
  SKIP_WITHOUT_LIBFUZZER();
  const Outcome outcome =
      harness::run(launch({"bash", "-ec", R"sh(
    "$0" --install "$1" --component mutator --prefix "$PWD"
    export PKG_CONFIG_PATH=$(dirname "$(find . -name perfref-mutator.pc)")
    "$2" -fsanitize=fuzzer,address,undefined "$3" $(pkg-config --libs perfref-mutator)
    mkdir corpus && ./a.out -seed=1 -runs=200 corpus && grep -q PERFILE2 corpus/*)sh",
                           PERFREF_CMAKE, PERFREF_BUILD, PERFREF_COMPILER, kExample}));
  EXPECT_TRUE(outcome.succeeded()) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("found LLVMFuzzerCustomMutator"));
}

}  // namespace
}  // namespace perfref::fuzz
