// `repair` and `convert` as programs: their contract, and what real perf makes of their output.
#include <fcntl.h>
#include <nlohmann/json.hpp>
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <set>
#include <sstream>

#include "perfref/base/scanning.h"
#include "perfref/file/sink.h"
#include "support.h"

namespace perfref::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using Json = nlohmann::json;

// Each sample as this perf shows it, in any order.
std::multiset<std::string> samples_by(const std::string& perf, const std::string& file,
                                      const Args& flags = {}) {
  std::istringstream text(
      run(Args{perf, "script", "-f", "-i", file, "--ns", "-G", "-F", "pid,time,addr,ip"} + flags)
          .out);
  std::multiset<std::string> lines;
  for (std::string line; std::getline(text, line);) {
    // Releases differ in the widths of their columns.
    const auto spare =
        std::ranges::unique(line, [](char a, char b) { return a == ' ' && b == ' '; });
    line.erase(spare.begin(), spare.end());
    lines.insert(line.substr(line.starts_with(' ') ? 1 : 0));
  }
  return lines;
}

bool catches(const Process& process, int signal) {
  const std::string mask = field_of("/proc/" + std::to_string(process.pid()) + "/status", "SigCgt");
  return (parse_number(mask, 16).value_or(0) >> (signal - 1) & 1) != 0;
}

class Rewrite : public testing::Test {
 protected:
  void SetUp() override {
    std::string text = R"({"type":"attr","attr":{"sample_type":["TID","TIME"]}})";
    for (int time = 1; time <= 5; ++time) {
      text += R"({"type":"SAMPLE","pid":7,"time":)" + std::to_string(time) + "000000000}";
    }
    write_file(directory_ / "text", text);
    ASSERT_EQ(run({kPerfref, "assemble", directory_ / "text", "-o", in_}).err, "");
    fs::remove(directory_ / "text");
  }

  Outcome perfref(const char* command, const Args& flags = {}, const Launch& launch = {}) {
    return run(Args{kPerfref, command, in_, "-o", out_} + flags, launch);
  }

  [[nodiscard]] std::set<std::string> names() const {
    std::set<std::string> found;
    for (const auto& entry : fs::directory_iterator(directory_.path()))
      found.insert(entry.path().filename());
    return found;
  }

  void record(const std::string& perf, const Args& flags) {
    fs::remove_all(in_);
    ASSERT_EQ(run(Args{perf, "record", "-q", "-N", "--no-bpf-event", "-e", "page-faults:u", "-c",
                       "1", "-d", "-o", in_} +
                  flags + Args{"--", kWorkload, "touch", "500"})
                  .status,
              0);
  }

  TempDir directory_;
  std::string in_ = directory_ / "in";
  std::string out_ = directory_ / "out";
};

TEST_F(Rewrite, RepairSaysByItsStatusWhatBecameOfTheFile) {
  EXPECT_EQ(perfref("repair").status, 0);
  EXPECT_EQ(fs::status(out_).permissions(), fs::perms::owner_read | fs::perms::owner_write);

  fs::resize_file(in_, 248 + 2 * 24 + 5);
  const Outcome cut = perfref("repair", {"--json"});
  EXPECT_EQ(cut.status, 1);
  const Json account = Json::parse(cut.out);
  EXPECT_EQ(account["samples"], 2);
  EXPECT_THAT(account["entries"],
              testing::Contains(Json::parse(R"({"effect": "dropped", "count": 5, "offset": 296,
      "message": "5 bytes after the last whole record"})")));
  EXPECT_EQ(run({kPerfref, "check", out_}).status, 0);
  EXPECT_THAT(perfref("convert").err, HasSubstr("Run perfref repair first"));

  const std::string earlier = read_file(out_);
  write_file(in_, "this is no recording");
  EXPECT_EQ(perfref("repair").status, 2);
  EXPECT_EQ(read_file(out_), earlier);
  EXPECT_EQ(names(), (std::set<std::string>{"in", "out"}));
}

TEST_F(Rewrite, NeitherTouchesItsInput) {
  const std::string before = read_file(in_);
  fs::create_symlink(in_, out_);
  for (const char* command : {"repair", "convert"}) {
    EXPECT_EQ(perfref(command).status, 2);
    EXPECT_EQ(run({kPerfref, command, "-", "-o", in_}, {.input = in_}).status, 2);
  }
  EXPECT_EQ(read_file(in_), before);
}

TEST_F(Rewrite, AFullDiskLeavesTheEarlierOutput) {
  write_file(out_, "earlier");
  const auto limit = [] {
    const rlimit size{300, 300};
    setrlimit(RLIMIT_FSIZE, &size);
  };
  for (const char* command : {"repair", "convert"})
    EXPECT_EQ(perfref(command, {}, {.prepare = limit}).status, 2);
  EXPECT_EQ(read_file(out_), "earlier");
  EXPECT_EQ(names(), (std::set<std::string>{"in", "out"}));
}

TEST_F(Rewrite, ASignalLeavesNothingBehind) {
  // The hole reads as the payload of a trace, which takes far longer to copy than a signal to send.
  write_file(
      out_,
      R"({"type":"header","layout":"pipe"}{"type":"AUXTRACE","set":{"payload_size":1000000000000}})");
  ASSERT_EQ(run({kPerfref, "assemble", out_, "-o", in_}).err, "");
  fs::remove(out_);
  fs::resize_file(in_, u64{1} << 33);
  for (const auto& [number, layout] : {std::pair(SIGTERM, "file"), {SIGINT, "dir"}}) {
    Process convert({kPerfref, "convert", in_, "-o", out_, "--layout", layout});
    ASSERT_TRUE(eventually([&] { return names().size() == 2 && catches(convert, SIGPIPE); }));
    kill(convert.pid(), number);
    EXPECT_EQ(convert.wait().status, 128 + number);
    EXPECT_EQ(names(), std::set<std::string>{"in"});
  }
}

TEST_F(Rewrite, ASignalLeavesNothingBehindWhileAPipeIsSilent) {
  ASSERT_EQ(perfref("convert", {"--layout", "pipe"}).status, 0);
  fs::remove(in_);
  ASSERT_EQ(mkfifo(in_.c_str(), 0600), 0);
  const auto writer = pipe_sink(Descriptor::open(in_, O_RDWR), "the pipe");
  writer->write(0, as_bytes(read_file(out_)));
  Process convert({kPerfref, "convert", in_, "-o", out_});
  ASSERT_TRUE(eventually([&] { return catches(convert, SIGPIPE); }));
  kill(convert.pid(), SIGTERM);
  EXPECT_EQ(convert.wait().status, 128 + SIGTERM);
  EXPECT_EQ(names(), (std::set<std::string>{"in", "out"}));
}

TEST_F(Rewrite, ReplacesADirectoryOnlyIfItIsARecording) {
  ASSERT_EQ(perfref("convert", {"--layout", "dir"}).status, 0);
  EXPECT_EQ(perfref("convert", {"--layout", "dir"}).status, 0);
  write_file(out_ + "/data", "year,sales");
  EXPECT_THAT(perfref("convert").err, HasSubstr("a directory that is not a recording"));
  EXPECT_EQ(read_file(out_ + "/data"), "year,sales");
}

TEST_F(Rewrite, BothWorkInAPipeline) {
  for (const char* command : {"repair", "convert"}) {
    const Outcome piped =
        run({kPerfref, command, "-", "-o", "-", "--layout", "pipe"}, {.input = in_, .piped = true});
    EXPECT_THAT(piped.err, HasSubstr("5 samples"));
    write_file(directory_ / "pipe", piped.out);
    EXPECT_EQ(run({kPerfref, command, "-", "-o", out_, "--layout", "file"},
                  {.input = directory_ / "pipe", .piped = true})
                  .status,
              0);
    EXPECT_EQ(run({kPerfref, "diff", in_, out_}).status, 0);
  }
}

TEST_F(Rewrite, ConvertTakesTimesInBothUnitsAndRefusesNonsense) {
  for (const auto& [times, count] :
       {std::pair("2.0..4.0", 3), {"..2000000000", 2}, {"4.000001..", 1}}) {
    EXPECT_EQ(Json::parse(
                  perfref("convert", {"--json", "--pid", "1,5-8", "--time", times}).out)["samples"],
              count);
  }
  for (const Args& flags : {Args{"--time", "3..2"}, Args{"--time", "1..x"}, Args{"--cpu", "2-1"},
                            Args{"--event", "a/b,c/,d"}, Args{"--compress", "none", "--level", "3"},
                            Args{"--layout", "pipe", "--attrs", "after"}}) {
    EXPECT_EQ(perfref("convert", flags).status, 2) << flags[1];
  }
}

TEST_F(Rewrite, AKernelCopyStaysWithADirectoryUnlessRedacted) {
  ASSERT_EQ(perfref("convert", {"--layout", "dir"}).status, 0);
  fs::remove(in_);
  fs::rename(out_, in_);
  fs::create_directory(in_ + "/kcore_dir");
  write_file(in_ + "/kcore_dir/kallsyms", "symbols");
  EXPECT_EQ(perfref("repair").status, 0);
  EXPECT_EQ(read_file(out_ + "/kcore_dir/kallsyms"), "symbols");
  EXPECT_THAT(perfref("convert", {"--redact"}).out, HasSubstr("dropped  kcore_dir"));
  EXPECT_FALSE(fs::exists(out_ + "/kcore_dir"));
}

TEST_F(Rewrite, PerfFindsItsOwnSamplesInEachForm) {
  SKIP_WITHOUT_PERF();
  SKIP_UNLESS_RECORDABLE();
  for (const std::string& perf : perfs()) {
    record(perf, {"-g", "-z"});
    const auto expected = samples_by(perf, in_);
    ASSERT_GE(expected.size(), 500);
    for (const Args& flags :
         {Args{"--layout", "pipe"}, Args{"--layout", "dir"}, Args{"--compress", "none"},
          Args{"--level", "19", "--attrs", "after"}, Args{"--endian", "big"}, Args{"--redact"}}) {
      ASSERT_EQ(perfref("convert", flags).status, 0);
      EXPECT_TRUE(samples_by(perf, out_) == expected) << perf << " " << flags[0];
    }
    EXPECT_THAT(run({kPerfref, "dump", out_}).out, testing::Not(HasSubstr("workload")));
  }
}

TEST_F(Rewrite, ACutByTimeIsPerfsOwnAndKeepsTheSymbols) {
  SKIP_WITHOUT_PERF();
  SKIP_UNLESS_RECORDABLE();
  const std::string perf = perfs().front();
  record(perf, {});
  const auto all = samples_by(perf, in_);
  std::istringstream middle(*std::next(all.begin(), 300));
  std::string time;
  middle >> time >> time;
  time.pop_back();
  ASSERT_EQ(perfref("convert", {"--time", time + ".."}).status, 0);
  const Args script{perf, "script", "-F", "comm,time,ip,sym,dso", "-i"};
  const std::string expected = run(script + Args{in_, "--time", time + ","}).out;
  EXPECT_THAT(expected, HasSubstr("perfref-workload"));
  EXPECT_EQ(run(script + Args{out_}).out, expected);
}

TEST_F(Rewrite, EveryPerfReadsTheRepairOfAnyPerfsUnfinishedFile) {
  SKIP_WITHOUT_PERF();
  SKIP_UNLESS_RECORDABLE();
  for (const std::string& recorder : perfs()) {
    record(recorder, {"-z"});
    const auto expected = samples_by(recorder, in_);
    ASSERT_GE(expected.size(), 500);
    std::string file = read_file(in_);
    const auto word_at = [&](size_t at) {
      return load<u64>(as_bytes(file).data() + at, ByteOrder::native);
    };
    file.resize(word_at(40) + word_at(48));
    write_file(in_, file.replace(48, 8, 8, '\0'));
    EXPECT_EQ(perfref("repair").status, 0);
    for (const std::string& perf : perfs()) {
      EXPECT_TRUE(samples_by(perf, out_) == expected) << recorder << " for " << perf;
    }
  }
}

}  // namespace
}  // namespace perfref::test
