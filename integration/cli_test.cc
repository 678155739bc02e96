// The command-line contract: statuses, output formats, and what happens to files.
#include <nlohmann/json.hpp>
#include <sys/resource.h>

#include "support.h"

namespace perfref::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Json = nlohmann::json;

const Path kSource = PERFREF_SOURCE;

class Cli : public testing::Test {
 protected:
  std::string assemble(const std::string& name, std::string_view text) {
    write_file(directory_ / "text", text);
    const Outcome outcome =
        run({kPerfref, "assemble", directory_ / "text", "-o", directory_ / name});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return directory_ / name;
  }

  std::string example(const std::string& name) {
    return assemble(name + ".data", read_file(kSource / "docs/examples" / (name + ".jsonl")));
  }

  TempDir directory_;
};

TEST_F(Cli, CheckGivesTheWorstStatusOfItsFiles) {
  const std::string sound = example("small");
  const std::string broken = example("broken");
  EXPECT_EQ(run({kPerfref, "check", "--strict", sound}).status, 0);
  EXPECT_EQ(run({kPerfref, "check", broken, sound}).status, 1);
  const Outcome outcome = run({kPerfref, "check", directory_ / "missing", broken, sound});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("No such file"));
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("broken.data: FAILED"), HasSubstr("small.data: ok")));
}

TEST_F(Cli, StrictFailsOnWarningsThatAreNotAllowed) {
  const std::string file = assemble("odd", R"({"type":"attr"}{"type":200})");
  EXPECT_EQ(run({kPerfref, "check", file}).status, 0);
  EXPECT_EQ(run({kPerfref, "check", "--strict", file}).status, 1);
  EXPECT_EQ(run({kPerfref, "check", "--strict", "--allow", "record.unknown-type", file}).status, 0);
  EXPECT_EQ(run({kPerfref, "check", "--allow", "no.such-rule", file}).status, 2);
}

TEST_F(Cli, JsonHasTheKeysOfTheContract) {
  const Json checked = Json::parse(run({kPerfref, "check", "--json", example("broken")}).out);
  EXPECT_EQ(checked["files"][0]["path"], directory_ / "broken.data");
  const Json& finding = checked["files"][0]["findings"][0];
  EXPECT_EQ(finding["rule"], "sample.overrun");
  EXPECT_EQ(finding["severity"], "error");
  EXPECT_EQ(finding["offset"], 104 + 128 + 16);
  EXPECT_EQ(finding["field"], "callchain.count");

  const Json stats = Json::parse(run({kPerfref, "stats", "--json", example("small")}).out);
  EXPECT_EQ(stats["samples"], 3);
  EXPECT_EQ(stats["records"], Json::parse(R"({"1": 1, "3": 1, "9": 3, "81": 1})"));
}

TEST_F(Cli, TextFromAFileStaysText) {
  const std::string file =
      assemble("<a&\x1b\xff>", R"({"type":"attr"}{"type":"SAMPLE","set":{"size":0}}
      {"type":"feature","feature":"VERSION","value":"\u001b[2J</failure>"})");
  const Outcome checked = run({kPerfref, "check", "--junit", directory_ / "report.xml", file});
  const std::string xml = read_file(directory_ / "report.xml");
  EXPECT_THAT(xml, AllOf(HasSubstr(R"(tests="1" failures="1")"), HasSubstr("&#60;/failure&#62;"),
                         Not(HasSubstr("<a&"))));
  const std::string json = run({kPerfref, "check", "--json", file}).out;
  EXPECT_TRUE(Json::accept(json));
  const Outcome stats = run({kPerfref, "stats", file});
  for (const std::string& text : {checked.out, xml, json, stats.out, stats.err}) {
    EXPECT_THAT(text, AllOf(Not(""), Not(HasSubstr("\x1b")), Not(HasSubstr("\xff"))));
  }
}

TEST_F(Cli, AFileMayArriveThroughAPipe) {
  const Outcome outcome = run({kPerfref, "check", "-"}, {.input = example("small"), .piped = true});
  EXPECT_THAT(outcome.out, HasSubstr("-: ok: 3 samples"));
}

TEST_F(Cli, SaysWhatAForeignFileIs) {
  const std::string sound = example("small");
  for (const auto& [maker, advice] :
       {std::pair(Args{"/bin/gzip", "-c", sound}, "gzip -dc"),
        std::pair(Args{"/bin/tar", "-cP", sound}, "tar -xf"),
        std::pair(Args{kPerfref, "dump", sound}, "perfref assemble")}) {
    write_file(directory_ / "foreign", run(maker).out);
    const Outcome outcome = run({kPerfref, "check", directory_ / "foreign"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out, HasSubstr(advice));
  }
}

TEST_F(Cli, NoCommandOverwritesItsInputOrSpoilsAGoodOutput) {
  const std::string sound = example("small");
  const std::string before = read_file(sound);
  const std::string text = directory_ / "text";
  write_file(text, R"({"type":"attr"}{"type":"SAMPLE"}{"type":"oops"})");
  EXPECT_EQ(run({kPerfref, "assemble", text, "-o", sound}).status, 1);
  EXPECT_EQ(run({kPerfref, "assemble", text, "-o", text}).status, 2);
  EXPECT_EQ(run({kPerfref, "check", "--junit", sound, sound}).status, 2);
  EXPECT_EQ(run({kPerfref, "check", "--junit", sound, text}).status, 2);
  EXPECT_EQ(run({"/bin/sh", "-c", R"("$0" convert "$1" -o - >>"$1")", kPerfref, sound}).status, 2);
  EXPECT_EQ(read_file(sound), before);
  EXPECT_THAT(read_file(text), HasSubstr("oops"));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(directory_.path()), {}), 2);
}

TEST_F(Cli, AddsToTheLogBehindADescriptor) {
  const std::string log = directory_ / "log";
  for (const char* name : {"/dev/stdout", "/dev/fd/1"}) {
    run({"/bin/sh", "-c", R"((echo before; "$0" check --junit "$1" "$2"; echo after) >"$3")",
         kPerfref, name, example("small"), log});
    EXPECT_THAT(read_file(log), testing::MatchesRegex("before\n.*<testsuite.*after\n")) << name;
  }
}

TEST_F(Cli, DiffIgnoresTheOrderOfAFilesBuildIds) {
  const std::string user = R"({"type":"HEADER_BUILD_ID","misc":2,"filename":"/a"})";
  const std::string guest = R"({"type":"HEADER_BUILD_ID","misc":5,"filename":"/a"})";
  const std::string both = assemble("both", user + guest);
  EXPECT_EQ(run({kPerfref, "diff", both, assemble("turned", guest + user)}).status, 0);
  EXPECT_EQ(run({kPerfref, "diff", both, assemble("one", user)}).status, 1);
}

TEST_F(Cli, DumpTakesTimesInSecondsToo) {
  const std::string file = assemble("timed", R"({"type":"attr","attr":{"sample_type":["TIME"]}}
      {"type":"SAMPLE","time":1000000000}{"type":"SAMPLE","time":2000000000})");
  EXPECT_THAT(run({kPerfref, "dump", "--time", "1.5..", file}).out,
              AllOf(HasSubstr("2000000000"), testing::Not(HasSubstr("1000000000"))));
}

TEST_F(Cli, DiffSaysWhetherFilesMeanTheSame) {
  const std::string sound = example("small");
  std::string text = run({kPerfref, "dump", sound}).out;
  EXPECT_EQ(run({kPerfref, "diff", sound, assemble("same", text)}).status, 0);
  text.replace(text.find("0x400200"), 8, "0x400201");
  const Outcome outcome = run({kPerfref, "diff", sound, assemble("other", text)});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.out, "record 4 (SAMPLE): ip\n  < \"0x400200\"\n  > \"0x400201\"\n");
}

TEST_F(Cli, ADumpPassesThroughJqUnharmed) {
  if (!exists(Path("/usr/bin/jq"))) GTEST_SKIP() << "jq is not installed";
  const std::string file = assemble("wide", R"({"type":"attr","attr":{"sample_type":["IP","TIME"]}}
      {"type":"SAMPLE","ip":"0xfffffffffffffffe","time":"9007199254740993"}
      {"type":"COMM","wire":{"comm":"ff fe 00 00 00 00 00 00"}})");
  write_file(directory_ / "dump", run({kPerfref, "dump", file}).out);
  EXPECT_EQ(read_file(assemble("again", run({"/usr/bin/jq", ".", directory_ / "dump"}).out)),
            read_file(file));
}

TEST_F(Cli, WhatASmallFileClaimsFitsInOneGiB) {
#if defined(PERFREF_SANITIZED)
  GTEST_SKIP() << "a sanitizer needs more address space than that";
#endif
  const Launch capped{.prepare = [] {
    const rlimit limit{1 << 30, 1 << 30};
    setrlimit(RLIMIT_AS, &limit);
  }};
  for (const auto& [text, rule] : {
           std::pair(R"({"type":"header","set":{"attrs.size":"0x7000000000"}}{"type":"attr"})",
                     "attr.table-outside"),
           std::pair(R"({"type":"attr","ids":[1],"set":{"ids.size":"0x7000000000"}})",
                     "id.outside"),
           std::pair(R"({"type":"feature","feature":"CMDLINE","set":{"args.count":-1}})",
                     "feature.overrun"),
           std::pair(R"({"type":"ID_INDEX","set":{"entries.count":-1}})", "record.overrun"),
           std::pair(R"({"type":"AUXTRACE","payload_size":-1})", "record.payload-cut"),
           std::pair(R"({"type":"COMPRESSED","data":"28b52ffd 00 a8 010000"})",
                     "compressed.window"),
           std::pair(R"({"type":"COMPRESSED","data":"28b52ffd c0 88 0000000000010000 09000000"})",
                     "compressed.corrupt"),
       }) {
    const std::string file = assemble("claim", text);
    EXPECT_THAT(run({kPerfref, "check", file}, capped).out, HasSubstr(rule)) << text;
    EXPECT_LE(run({kPerfref, "dump", file}, capped).status, 1) << text;
  }
}

TEST_F(Cli, BadUsageIsStatusTwo) {
  const std::string sound = example("small");
  for (const Args& args : {Args{}, Args{"frobnicate"}, Args{"check"},
                           Args{"explain", "no.such-rule"}, Args{"dump", "--type", "SAMPEL", sound},
                           Args{"dump", "--records", "5..2", sound}, Args{"diff", "-", "-"},
                           Args{"check", sound, "--\x1b[2J"}, Args{"convert", sound, "-o", ""}}) {
    const Outcome outcome = run(Args{kPerfref} + args);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_NE(outcome.err, "");
    EXPECT_EQ(outcome.err.find('\x1b'), std::string::npos);
  }
}

TEST_F(Cli, TheManualShowsWhatTheProgramPrints) {
  EXPECT_EQ(run({kPerfref, "explain", "--markdown"}).out, read_file(kSource / "docs/rules.md"));
  EXPECT_THAT(run({kPerfref, "explain", "sample.overrun"}).out, HasSubstr("Remedy: "));
  example("broken");
  const Launch there{.prepare = [&] { current_path(directory_.path()); }};
  const std::string diagnostic = run({kPerfref, "check", "broken.data"}, there).out;
  ASSERT_NE(diagnostic, "");
  EXPECT_THAT(read_file(kSource / "README.md"), HasSubstr(diagnostic));
}

}  // namespace
}  // namespace perfref::test
