// The mutator, the reducer, and the reading of crash reports.
#include "fuzz/mutator/mutator.h"

#include <gmock/gmock.h>

#include "fuzz/campaign/diagnosis.h"
#include "fuzz/campaign/symptom.h"
#include "fuzz/mutator/reducer.h"
#include "fuzz/mutator/specimen.h"

namespace perfref::fuzz {
namespace {

using generator::Choices;
using generator::Chunking;
using generator::Content;
using generator::one_file;
using harness::End;
using testing::ElementsAre;
using testing::IsSupersetOf;

// The first generated recording that has these traits.
Files recording_with(const Labels& traits, const Form& form, size_t most = 8 * kKiB) {
  for (u64 seed = 0;; ++seed) {
    Choices choices(seed);
    Files files = write_files(Content(choices), form);
    if (size_of(files) <= most && std::ranges::includes(Diagnosis(files).traits, traits))
      return files;
  }
}

TEST(Mutator, ChangesRecordsInsideZstdAndKeepsThemReadable) {
  const Files parent = recording_with({"SAMPLE", "compression"}, {.chunking = Chunking::open});
  const Specimen before = Specimen::of(generator::input_of(parent), kMiB).value();
  int deep = 0;
  int valid = 0;
  Labels flaws;
  for (u64 seed = 0; seed < 300; ++seed) {
    Variation variation(seed);
    const Files mutant = one_file(mutate(parent.at("data"), 16 * kKiB, variation));
    const std::optional<Specimen> after = Specimen::of(generator::input_of(mutant), kMiB);
    const Diagnosis diagnosis(mutant);
    deep += after && after->records != before.records &&
            after->records.size() > before.records.size() / 2 &&
            diagnosis.traits.contains("compression");
    valid += diagnosis.is_valid();
    flaws.insert(diagnosis.flaws.begin(), diagnosis.flaws.end());
  }
  EXPECT_GT(deep, 100);
  EXPECT_GT(valid, 30);
  EXPECT_GT(flaws.size(), 20U);
}

TEST(Mutator, TakesAnyBytesAndKeepsToItsRoom) {
  for (const size_t most : {0U, 1U, 100U, 4096U}) {
    Buffer input;
    for (u64 seed = 0; seed < 200; ++seed) {
      Variation variation(seed);
      Variation twin(seed);
      const Buffer mutant = mutate(input, most, variation);
      ASSERT_LE(mutant.size(), most);
      ASSERT_EQ(mutant, mutate(input, most, twin));
      input = mutant;
    }
    EXPECT_EQ(input.size() > 100, most > 100);
  }
}

TEST(Reducer, LeavesOnlyWhatTheJudgeNeeds) {
  const Labels needed{"MMAP2", "feature HOSTNAME"};
  const Files original = recording_with(
      needed,
      {.layout = Layout::directory, .order = ByteOrder::big, .chunking = Chunking::cut_blocks},
      kMiB);
  const Files reduced = reduce(original, [&](const Files& candidate) {
    const Diagnosis diagnosis(candidate);
    return diagnosis.is_valid() && std::ranges::includes(diagnosis.traits, needed);
  });
  EXPECT_EQ(Diagnosis(reduced).traits, needed);
  EXPECT_LT(size_of(reduced), 512U);
}

TEST(Reducer, KeepsDamageThatRebuildingWouldMend) {
  Files original = recording_with({"SAMPLE", "feature HOSTNAME"}, {});
  original.at("data").pop_back();
  const Labels flaws = Diagnosis(original).flaws;
  const Files reduced =
      reduce(original, [&](const Files& candidate) { return Diagnosis(candidate).flaws == flaws; });
  EXPECT_THAT(Diagnosis(reduced).traits, IsSupersetOf(flaws));
  EXPECT_LT(size_of(reduced), size_of(original) / 4);
}

TEST(Reducer, ShrinksWhatIsNoRecordingAndStopsWhenTold) {
  const Files text = one_file(as_bytes("some words, then a needle, and more"));
  const auto has_needle = [](const Files& files) {
    return as_text(files.at("data")).contains("needle");
  };
  EXPECT_EQ(as_text(reduce(text, has_needle).at("data")), "needle");
  EXPECT_EQ(reduce(text, [](const Files&) { return std::nullopt; }), text);
}

std::string summary(const std::string& errors, int status = 1) {
  const auto symptom = symptom_of({.code = status, .err = errors});
  return !symptom ? "none" : symptom->summary + (symptom->located ? "" : " (no place)");
}

TEST(Symptom, NamesThePlaceAndLeavesOutWhatTheInputDecides) {
  EXPECT_EQ(
      summary("==41==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x602000000018\n"
              "READ of size 8 at 0x602000000018 thread T0\n"
              "    #0 0x55d1 in __asan_memcpy (/bin/p+0xc1) (BuildId: 12)\n"
              "    #1 0x55d2 in parse(char const*, int) /src/p.cc:12:3\n"
              "    #2 0x55d3 in main (/bin/p+0xd3) (BuildId: 12)\n\n"
              "    #0 0x55d4 in allocate /src/p.cc:3:1\n"),
      "AddressSanitizer: heap-buffer-overflow at p.cc:12:3 < main");
  EXPECT_EQ(summary("==41==ERROR: LeakSanitizer: detected memory leaks\n\n"
                    "Direct leak of 8 byte(s) in 1 object(s) allocated from:\n"
                    "    #0 0x55d1 in malloc (/bin/p+0xc1) (BuildId: 12)\n"
                    "    #1 0x55d2 in parse /src/p.cc:12:3\n\n"
                    "SUMMARY: AddressSanitizer: 8 byte(s) leaked in 1 allocation(s).\n"),
            "LeakSanitizer: detected memory leaks at malloc < p.cc:12:3");
  EXPECT_EQ(summary("/src/p.cc:7:9: runtime error: shift exponent 70 is too large\n", 0),
            "p.cc:7:9: runtime error");
  EXPECT_EQ(summary("p: /src/p.c:5: main: Assertion `size > 0' failed.\n", 134),
            "p.c:5: main: Assertion `size > N' failed.");
  EXPECT_EQ(summary("thread 'main' panicked at src/lib.rs:10:5:\nindex 9 is out of range\n", 101),
            "panicked at src/lib.rs:10:5:");
  EXPECT_EQ(
      summary(
          "panic: runtime error: index out of range [9] with length 2\n\ngoroutine 1 [running]:\n"
          "main.parse(...)\n\t/src/main.go:8 +0x1d\n",
          2),
      "panic: runtime error: index out of range at main.go:8");
  EXPECT_EQ(
      summary(
          "Traceback (most recent call last):\n  File \"/src/p.py\", line 9, in <module>\n    "
          "main()\n"
          "  File \"/src/p.py\", line 4, in main\n    unpack(x)\nstruct.error: needs 8 bytes\n"),
      "struct.error at p.py, line 4, in main < p.py, line 9, in <module>");
  EXPECT_EQ(summary("Exception in thread \"main\" java.lang.ArithmeticException: / by zero\n\tat "
                    "P.main(P.java:3)\n"),
            "Exception in thread \"...\" java.lang.ArithmeticException at P.main(P.java:3)");
  EXPECT_EQ(
      summary("==7== ERROR: libFuzzer: timeout after 11 seconds\n    #0 0x1 in f /p.cc:1:1\n"),
      "libFuzzer: timeout (no place)");
  EXPECT_EQ(summary("", 139), "SIGSEGV (no place)");
  EXPECT_EQ(summary("reading\nerror: record 12 at 0x1f has name 'x'\n", 3),
            "exit status 3: error: record N at N has name \"...\" (no place)");
  EXPECT_EQ(summary("AddressSanitizer: just words\n", 0), "none");
  EXPECT_THAT(summary("error: \x1b[2J\n"), testing::Not(testing::HasSubstr("\x1b")));
  EXPECT_FALSE(symptom_of({.end = End::stopped}));
  EXPECT_THAT(lines_of("a\r\n\nb"), ElementsAre("a", "", "b"));
}

}  // namespace
}  // namespace perfref::fuzz
