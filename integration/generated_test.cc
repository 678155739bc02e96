// `perfref-fuzz generate`, and what each perf reads in generated recordings.
#include <format>

#include "perfref/file/staged_output.h"
#include "property/generator.h"
#include "support.h"

namespace perfref::test {
namespace {

using testing::HasSubstr;
using Pieces = std::vector<std::string>;

void add_list_pieces(const Sample& sample, const Attr& attr, Pieces& pieces) {
  // Of branches that are a call stack, perf prints only where they came from.
  const bool call_stack = (attr.branch_sample_type & branch_bit("CALL_STACK")) != 0;
  for (size_t i = 0; i < sample.callchain.size(); ++i) {
    pieces.push_back(std::format("{}: {:016x}", i, sample.callchain[i]));
  }
  for (const Branch& branch : sample.branch_stack.entries) {
    pieces.push_back(call_stack ? std::format("{:016x}\n", branch.from)
                                : std::format("{:016x} -> {:016x} {} cycles", branch.from,
                                              branch.to, branch.flags >> 4 & 0xffff));
  }
  for (const Words& values : {sample.regs_user.values, sample.regs_intr.values}) {
    for (size_t i = 0; i < values.size(); ++i)
      pieces.push_back(std::format("0x{:016x}\n", values[i]));
  }
}

// What `perf script -D` must print for a sample, in order.
Pieces pieces_of(const Sample& sample, const Attr& attr, const Attr& first) {
  Pieces pieces;
  const auto add = [&](u64 bit, std::string piece) {
    if (attr.samples(bit)) pieces.push_back(std::move(piece));
  };
  // In a pipe, perf lets the first event decide whether it prints these two.
  add(first.sample_type & sample_bit("CPU"), std::format("\n{} ", sample.cpu));
  add(first.sample_type & sample_bit("TIME"), std::format("{} 0", sample.time));
  add(sample_bit("TID"), std::format("): {}/{}:", sample.pid, sample.tid));
  add(sample_bit("IP"), sample.ip == 0 ? " 0 period" : std::format(" {:#x} period", sample.ip));
  add(sample_bit("PERIOD"), std::format(": {} addr", sample.period));
  add(sample_bit("ADDR"), sample.addr == 0 ? ": 0\n" : std::format(": {:#x}\n", sample.addr));
  add_list_pieces(sample, attr, pieces);
  add(sample_bit("STACK_USER"), std::format("ustack: size {},", sample.stack_user.dyn_size));
  add(sample_bit("WEIGHT"), std::format("weight: {}\n", sample.weight));
  add(sample_bit("WEIGHT_STRUCT"), std::format("weight: {},", static_cast<u32>(sample.weight)));
  add(sample_bit("DATA_SRC"), std::format("data_src: 0x{:x}\n", sample.data_src));
  add(sample_bit("PHYS_ADDR"), std::format("phys_addr: 0x{:x}\n", sample.phys_addr));
  add(sample_bit("TRANSACTION"), std::format("transaction: {:x}\n", sample.transaction));
  const bool grouped = (attr.read_format & read_bit("GROUP")) != 0;
  for (const CounterValue& read : grouped ? sample.read.members : std::vector{sample.read.single}) {
    add(sample_bit("READ"), std::format("id {:016x}, value {:016x}", read.id, read.value));
  }
  return pieces;
}

// From the line that names each sample to the next blank one.
std::vector<std::string_view> samples_in(std::string_view dump) {
  constexpr std::string_view kMark = "PERF_RECORD_SAMPLE(";
  std::vector<std::string_view> samples;
  for (size_t at = dump.find(kMark); at != dump.npos; at = dump.find(kMark, at + 1)) {
    const size_t start = dump.rfind('\n', at);
    samples.push_back(dump.substr(start, dump.find("\n\n", at) - start + 1));
  }
  return samples;
}

bool shows(std::string_view text, const Pieces& pieces) {
  return std::ranges::all_of(pieces, [&](const std::string& piece) {
    const size_t at = text.find(piece);
    if (at != text.npos) text.remove_prefix(at + piece.size());
    return at != text.npos;
  });
}

// perf sorts the samples, so each may be anywhere. Those that say most are matched first.
void expect_samples(const generator::Content& content, const Outcome& script) {
  const Attr& first = content.metadata.events.first()->attr;
  std::vector<Pieces> expected;
  for (const generator::Content::Item& item : content.items) {
    const auto* sample = std::get_if<Sample>(&item.record.body);
    if (sample != nullptr) expected.push_back(pieces_of(*sample, item.event->attr, first));
  }
  std::ranges::sort(expected, std::greater(), &Pieces::size);
  std::vector<std::string_view> shown = samples_in(script.out);
  ASSERT_EQ(script.status, 0) << script.err;
  ASSERT_EQ(shown.size(), expected.size()) << script.err;
  for (const Pieces& pieces : expected) {
    const auto match = std::ranges::find_if(shown, [&](auto text) { return shows(text, pieces); });
    ASSERT_NE(match, shown.end()) << testing::PrintToString(pieces);
    shown.erase(match);
  }
}

TEST(Generated, HasTheFieldsThatPerfFindsInIt) {
  SKIP_WITHOUT_PERF();
  for (u64 seed = 0; seed < 25; ++seed) {
    generator::Choices choices(seed);
    const generator::Content content(choices, generator::Reach::perf_6_1);
    const generator::Form form = choose_form(choices, generator::Reach::perf_6_1);
    const TempDir dir;
    StagedOutput staged(dir / "data", form.layout == Layout::directory);
    write(content, form, staged.output());
    staged.commit(StagedOutput::Earlier::replace);
    for (const std::string& perf : perfs()) {
      SCOPED_TRACE(std::format("{}, seed {}", perf, seed));
      expect_samples(content, run({perf, "script", "-DGf", "-F", "event", "-i", dir / "data"}));
    }
  }
}

Outcome generate(const Args& args) { return run(Args{PERFREF_FUZZ, "generate"} + args); }

TEST(Generate, GivesTheSameBytesForTheSameSeed) {
  const TempDir dir;
  ASSERT_EQ(generate({"--seed", "5", "-o", dir / "data"}).status, 0);
  EXPECT_EQ(generate({"--seed", "5", "-o", "-"}).out, read_file(dir / "data"));
  EXPECT_NE(generate({"--seed", "6", "-o", "-"}).out, read_file(dir / "data"));
}

TEST(Generate, WritesEachLayoutWithTheSameMeaning) {
  const TempDir dir;
  for (const char* layout : {"file", "pipe", "dir"}) {
    ASSERT_EQ(generate({"--seed", "5", "--layout", layout, "-o", dir / layout}).status, 0);
    EXPECT_THAT(run({kPerfref, "dump", dir / layout}).out,
                HasSubstr(std::format(R"("layout":"{})", layout)));
    EXPECT_EQ(run({kPerfref, "check", dir / layout}).status, 0);
    EXPECT_EQ(run({kPerfref, "diff", dir / "file", dir / layout}).status, 0);
  }
}

TEST(Generate, LeavesNothingWhenItCannotRun) {
  const TempDir dir;
  for (const Args& args :
       {Args{"--seed", "-1", "-o", dir / "data"},
        Args{"--seed", "18446744073709551616", "-o", dir / "data"},
        Args{"--seed", "1", "--layout", "dir", "-o", "-"},
        Args{"--seed", "1", "-o", dir / "missing/data"}, Args{"-o", dir / "data"}}) {
    const Outcome outcome = generate(args);
    EXPECT_EQ(outcome.status, 2) << outcome.err;
    EXPECT_NE(outcome.err, "");
  }
  EXPECT_TRUE(is_empty(dir.path()));
}

}  // namespace
}  // namespace perfref::test
