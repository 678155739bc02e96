// What `convert --for` makes of a recording's content, and what `check` says about readers.
#include <format>

#include "reader_cases.h"
#include "support.h"

namespace perfref::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

class ConvertFor : public testing::Test {
 protected:
  void assemble(const std::string& text) {
    write_file(directory_ / "text", text);
    ASSERT_EQ(perfref({"assemble", "text", "-o", "in"}).err, "");
  }

  Outcome perfref(const Args& args) {
    return run(Args{kPerfref} + args, {.prepare = [&] { current_path(directory_.path()); }});
  }

  Outcome attempt(const std::string& text, const Args& more = {}, const char* reader = "perf-6.1") {
    assemble(text);
    return perfref(Args{"convert", "in", "-o", "out", "--for", reader} + more);
  }

  // Gives the dump of the output, and keeps the account.
  std::string converted(const std::string& text, const Args& more = {},
                        const char* reader = "perf-6.1") {
    const Outcome outcome = attempt(text, more, reader);
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    account_ = outcome.out;
    EXPECT_EQ(perfref({"check", "--reader", reader, "out"}).status, 0);
    return perfref({"dump", "out"}).out;
  }

  void expect_refused(const std::string& text, const std::string& harm) {
    std::filesystem::remove(directory_ / "out");
    const Outcome outcome = attempt(text);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out, HasSubstr("harmed   " + harm));
    EXPECT_FALSE(std::filesystem::exists(directory_ / "out"));
    converted(text, {"--force"});
  }

  TempDir directory_;
  std::string account_;
};

std::string repeated(const std::string& text, size_t count) {
  std::string all;
  while (count-- != 0) all += text;
  return all;
}

std::string hex(std::string_view bytes) {
  std::string digits;
  for (const char byte : bytes) digits += std::format("{:02x}", static_cast<u8>(byte));
  return digits;
}

std::string little_endian(u64 value, size_t size) {
  return hex({reinterpret_cast<const char*>(&value), size});
}

const std::string kChains = attr(R"("CALLCHAIN")", R"("flags":["sample_id_all"])");
const std::string kRound = R"({"type":"FINISHED_ROUND"})";
constexpr const char* kKernel = R"("callchain":["0xffffffffffffff80","0x1")";
constexpr const char* kUser = R"(,"0xfffffffffffffe00")";

std::string deferring(int cookie, int tid = 7, size_t more_frames = 0) {
  return std::format(R"({{"type":"SAMPLE","tid":{},"callchain":["-128",1,{}"-640",{}]}})", tid,
                     repeated("1,", more_frames), cookie);
}

std::string deferred(int cookie, const std::string& frames, int tid = 7) {
  return std::format(
      R"({{"type":"CALLCHAIN_DEFERRED","cookie":{},"callchain":[{}],"sample_id":{{"tid":{}}}}})",
      cookie, frames, tid);
}

TEST_F(ConvertFor, JoinsDeferredCallchainsInEitherOrder) {
  const std::string text = kChains + deferring(1) + deferring(1) + deferred(1, "2,3") +
                           deferred(1, "2,3") + deferred(2, R"("-512",4)") + deferred(2, "4") +
                           deferring(2) + deferring(1) + deferring(3) + deferred(3, "") +
                           deferring(1, 8) + deferred(9, "5") +
                           R"({"type":"SAMPLE","callchain":[6,7]})";
  const std::string dump = converted(text);
  const std::string first = kKernel + std::string(kUser) + R"(,"0x2","0x3"])";
  size_t at = 0;
  for (const std::string& chain : {first, first, kKernel + std::string(kUser) + R"(,"0x4"])", first,
                                   kKernel + std::string(kUser) + "]",
                                   std::string(R"(["0x6","0x7"])"), kKernel + std::string("]")}) {
    at = dump.find(chain, at + 1);
    ASSERT_NE(at, std::string::npos) << chain << "\n" << dump;
  }
  EXPECT_THAT(account_, AllOf(HasSubstr("5 samples joined"), HasSubstr("1 sample whose deferred"),
                              HasSubstr("1 deferred callchain that")));
  EXPECT_THAT(converted(text, {}, "perf-7.3"), HasSubstr("CALLCHAIN_DEFERRED"));
}

TEST_F(ConvertFor, EndsNoRoundWhileASampleWaits) {
  EXPECT_THAT(converted(kChains + deferring(1) + kRound + deferred(1, "2") + kRound),
              ContainsRegex("\"ids\"[^\n]*\n[^\n]*SAMPLE[^\n]*\n[^\n]*FINISHED_ROUND[^\n]*\n$"));
}

TEST_F(ConvertFor, JoinsAcrossTheFilesOfADirectory) {
  const std::string part = R"({"type":"part"})";
  converted(R"({"type":"header","layout":"dir"})" + kChains + kRound + part + deferring(1) +
            deferred(2, "3") + part + deferring(2) + deferred(1, "2"));
  EXPECT_THAT(account_, HasSubstr("2 samples joined"));
}

TEST_F(ConvertFor, RefusesToLoseDeferredFrames) {
  const std::string frames = repeated("2,", 8000) + "2";
  expect_refused(kChains + deferring(1, 7, 1000) + deferred(1, frames), "1 sample with no room");

  // Together, these pass what is held in memory.
  std::string samples;
  std::string chains;
  std::string pairs;
  for (int cookie = 1; cookie <= 135; ++cookie) {
    samples += deferring(cookie, 7, 8000);
    chains += deferred(cookie, frames);
    pairs += deferring(cookie) + deferred(cookie, frames);
  }
  EXPECT_THAT(attempt(kChains + samples + deferred(1, "2")).out,
              HasSubstr("harmed   135 samples whose deferred callchain may lie too far"));
  EXPECT_THAT(attempt(kChains + chains + deferring(1)).out,
              HasSubstr("harmed   1 sample whose deferred callchain may lie too far"));
  EXPECT_THAT(attempt(kChains + pairs).out, HasSubstr("changed  135 samples joined"));
}

TEST_F(ConvertFor, AlignsARecordWithoutMakingAFieldOfItsSpareBytes) {
  const std::string dump = converted(kChains + R"(
      {"type":"TIME_CONV","time_zero":"5","short_form":true,"extra":"fe"}
      {"type":"COMM","comm":"a","extra":"010203040506070809","sample_id":{"pid":7,"tid":8}})",
                                     {}, "perf-7.3");
  EXPECT_THAT(dump,
              AllOf(HasSubstr(R"("time_zero":"5","short_form":true})"),
                    HasSubstr(R"("extra":"0102030405060708","sample_id":{"pid":7,"tid":8})")));
  EXPECT_THAT(account_, HasSubstr("2 records cut to a multiple of 8"));
}

TEST_F(ConvertFor, ShrinksAttrsWhereverTheyOccur) {
  const std::string described = feature(
      "EVENT_DESC",
      R"("attr_size":152,"events":[{"attr":{"size":144,"sample_type":["IP","TID"]},"name":"mine"}])");
  const std::string source = attr("", R"("size":144)") + described + kSample;
  for (const char* layout : {"file", "pipe"}) {
    const std::string dump = converted(source, {"--layout", layout}, "perf-6.12");
    EXPECT_THAT(dump, AllOf(HasSubstr(R"("attr_size":136,"events":[{"attr":{"type":1,"size":136)"),
                            HasSubstr("mine"), Not(HasSubstr("144"))));
  }
}

TEST_F(ConvertFor, KeepsTheFieldsAfterThoseThatItTakesOut) {
  const std::string dump = converted(
      attr(R"("READ","BRANCH_STACK","REGS_USER","DATA_SRC")",
           R"("branch_sample_type":["ANY","COUNTERS"],"sample_regs_user":1)") +
      R"({"type":"SAMPLE","read":{"value":1},"branch_stack":{"entries":[{"from":2}],"counters":[3]},"data_src":6,
          "regs_user":{"abi":6,"values":[4],"simd":{"vector_count":1,"vector_qwords":1,"vectors":[5]}}})");
  EXPECT_THAT(
      dump,
      HasSubstr(R"("tid":0,"branch_stack":{"entries":[{"from":"0x2","to":"0x0","flags":[]}]},)"
                R"("regs_user":{"abi":"2","values":["0x4"]},"data_src":"0x6"})"));
}

TEST_F(ConvertFor, KeepsTheBranchCountersOfAGroupUnderOneRequest) {
  const std::string fields = R"("ID","BRANCH_STACK")";
  const std::string counting = R"("branch_sample_type":["ANY","COUNTERS"])";
  const std::string text =
      attr(fields, counting) + attr(fields, counting, "2") +
      R"({"type":"SAMPLE","id":2,"branch_stack":{"entries":[{}],"counters":[3]}})";
  const std::string group = feature("GROUP_DESC", R"("entries":[{"leader":0,"members":2}])");
  EXPECT_THAT(converted(text, {}, "perf-7.3"), Not(HasSubstr(R"("counters")")));
  EXPECT_THAT(account_, HasSubstr("the branch counters of samples"));
  EXPECT_THAT(converted(group + text, {}, "perf-7.3"), HasSubstr(R"("counters":["0x3"])"));
}

TEST_F(ConvertFor, PadsARecordBeforeItsTrailer) {
  const std::string comm =
      R"({"type":"COMM","comm":"cat","wire":{"comm":"63617400"},"extra":"","sample_id":{"pid":1,"tid":2}})";
  EXPECT_THAT(converted(kChains + comm),
              HasSubstr(R"("comm":"cat","sample_id":{"pid":1,"tid":2}})"));
}

TEST_F(ConvertFor, GivesAnEarlyMappingItsProtection) {
  for (const auto& [misc, prot] : {std::pair(2, 5), std::pair(8194, 1)}) {
    const std::string map = std::format(
        R"({{"type":"MMAP2","misc":{},"len":1,"no_prot":true,"filename":"/bin/cat"}})", misc);
    EXPECT_THAT(converted(attr() + map),
                HasSubstr(std::format(R"("prot":{},"flags":2,"filename":"/bin/cat")", prot)));
  }
}

TEST_F(ConvertFor, LeavesOutRecordsThatItCannotMend) {
  const std::string longest =
      R"({"type":"MMAP2","len":1,"no_prot":true,"filename":"/)" + repeated("a", 65460) + "\"}";
  converted(attr() + kSample + longest + R"({"type":"CPU_MAP","extra":"","cpus":[)" +
            repeated("0,", 32758) + R"(0]}
      {"type":"LOST","opaque":true}{"type":"COMM","opaque":true,"data":"00000000000000006161616161616161"})");
  EXPECT_THAT(
      account_,
      AllOf(HasSubstr("MMAP2 that perf 6.1 does not read"), HasSubstr("CPU_MAP that has no room"),
            HasSubstr("LOST whose fields do not fit"), HasSubstr("COMM whose fields"),
            HasSubstr("kept     1 sample in 1 record")));
}

TEST_F(ConvertFor, LeavesOutAnUpdateToNoEvent) {
  const std::string updates = R"({"type":"EVENT_UPDATE","id":9}{"type":"EVENT_UPDATE","id":2})";
  EXPECT_THAT(converted(attr(R"("ID")") + attr(R"("ID")", "", "2") + updates),
              AllOf(HasSubstr(R"("id":"2")"), Not(HasSubstr(R"("id":"9")"))));
}

TEST_F(ConvertFor, RefusesToLoseSamplesUnlessForced) {
  expect_refused(
      attr("", R"("type":2)") + R"({"type":"SAMPLE","extra":")" + repeated("00", 65504) + "\"}",
      "1 sample with no room");
  expect_refused(attr() + kSample + R"({"type":"SAMPLE","opaque":true})",
                 "1 sample whose fields do not fit");
  expect_refused(attr(R"("ID")") + attr(R"("ID")", "", "2") + R"({"type":"SAMPLE","id":3})",
                 "1 sample of no known event");
  expect_refused(attr(R"("READ")", R"("read_format":["ID","GROUP"])") + kSample,
                 "1 sample that perf 6.1 does not read");
  expect_refused(attr(R"("STACK_USER")") +
                     R"({"type":"SAMPLE","stack_user":{"data":"0000000000000000","dyn_size":9}})",
                 "1 sample that perf");
}

TEST_F(ConvertFor, RejectsAFormThatTheReaderCannotTake) {
  const std::string text = attr() + kSample;
  EXPECT_EQ(attempt(text, {"--compressed-type", "83"}).status, 2);
  EXPECT_EQ(attempt(text, {"--compressed-type", "83"}, "perf-7.3").status, 0);
  EXPECT_EQ(attempt(text, {"--layout", "pipe", "--endian", "big"}).status, 2);
  EXPECT_THAT(attempt(text, {}, "perf-5").err, HasSubstr("perf-6.1, perf-6.12, perf-7.3"));
}

TEST_F(ConvertFor, JudgesTheFeaturesOfAPipeWhenTheyCome) {
  assemble(
      kPipe + R"({"type":"HEADER_FEATURE","feature":"BRANCH_STACK"})" + attr(R"("BRANCH_STACK")") +
      kSample +
      R"({"type":"HEADER_FEATURE","feature":"CACHE","version":2}{"type":"HEADER_FEATURE","feature":"ARCH","value":"late"})");
  const Outcome streamed = perfref({"convert", "in", "-o", "-", "--for", "perf-6.1"});
  EXPECT_THAT(streamed.out, HasSubstr("late"));
  EXPECT_THAT(streamed.err,
              AllOf(HasSubstr("dropped  feature CACHE"), Not(HasSubstr("BRANCH_STACK"))));
}

std::string meta_info(const std::string& types) {
  return feature(
      "SIMPLEPERF_META_INFO",
      R"("entries":[{"key":"simpleperf_version","value":"1.2"},{"key":"event_type_info","value":")" +
          types + "\"}]");
}

TEST_F(ConvertFor, NamesSimpleperfsEventsAndGivesThemTheirLaterIds) {
  const std::string fields = R"("IDENTIFIER")";
  const std::string flags = R"("flags":["sample_id_all"],)";
  const std::string dump =
      converted(kSimpleperf + meta_info(R"(cpu-clock:u,1,0\nsched:sched_switch,2,47)") +
                attr(fields, flags + R"("config":0)", "") +
                attr(fields, flags + R"("type":2,"config":47)", "") +
                attr(fields, flags + R"("config":2)", "3") +
                R"({"type":"SIMPLEPERF_EVENT_ID","entries":[{"event":1,"id":8},{"event":2,"id":9}]}
         {"type":"SAMPLE","ip":1,"identifier":8}{"type":"SAMPLE","ip":2,"identifier":9}{"type":"SAMPLE","ip":3,"identifier":77}
         {"type":"SAMPLE","ip":4,"identifier":3}{"type":"SWITCH","sample_id":{"identifier":9}})" +
                kRound);
  EXPECT_THAT(dump,
              AllOf(HasSubstr(R"("dialect":"perf")"), HasSubstr("simpleperf 1.2"),
                    HasSubstr("cpu-clock:u"), HasSubstr("page-faults"),
                    HasSubstr(R"(name: sched_switch\nID: 47)"), Not(HasSubstr("SIMPLEPERF"))));
  EXPECT_THAT(dump, AllOf(ContainsRegex(R"("event":1,[^}]*"ip":"0x1")"),
                          ContainsRegex(R"("event":2,[^}]*"ip":"0x2")"),
                          ContainsRegex(R"("event":0,[^}]*"ip":"0x3")"),
                          ContainsRegex(R"("event":2,[^}]*"ip":"0x4")"),
                          ContainsRegex(R"("SWITCH"[^}]*"event":2)")));
}

TEST_F(ConvertFor, MovesSimpleperfsFirstRecordsIntoTheData) {
  const std::string comm =
      "0300000000001800"
      "0700000007000000" +
      hex(std::string("cat").append(5, '\0'));
  const auto with_map = [](const std::string& bytes) {
    return kSimpleperf + feature("SIMPLEPERF_INIT_MAP", R"("data":")" + bytes + '"') + attr() +
           kSample;
  };
  EXPECT_THAT(converted(with_map(comm + "4400000000000800")),
              AllOf(ContainsRegex("\"cat\"}\n[^\n]*SAMPLE"), Not(HasSubstr("ROUND"))));
  EXPECT_THAT(converted(with_map(comm + "00")), Not(HasSubstr("cat")));
  EXPECT_THAT(account_, HasSubstr("dropped  feature SIMPLEPERF_INIT_MAP"));
}

TEST_F(ConvertFor, FindsSimpleperfsTracingDataInEachOfItsPlaces) {
  const auto counted = [](std::string_view text) {
    return little_endian(text.size(), 8) + hex(text);
  };
  const auto word = [](const std::string& text) { return hex(text) + "00"; };
  const std::string tracing = "170844" + word("tracing0.5") + "0008" + little_endian(4096, 4) +
                              word("header_page") + counted("x") + word("header_event") +
                              counted("") + "01000000" + counted("name: own\nID: 5\n") +
                              repeated("00", 12);
  const std::string body = little_endian(tracing.size() / 2, 4) + tracing;
  const std::string whole = little_endian(32777, 6) + little_endian(8 + body.size() / 2, 2) + body;
  const auto holding = [](const char* type, const std::string& data) {
    return std::format(R"({{"type":"{}","data":"{}","extra":""}})", type, data);
  };
  const std::string pieces = holding("SIMPLEPERF_SPLIT", whole.substr(0, 10)) +
                             holding("SIMPLEPERF_SPLIT", whole.substr(10));
  const std::string end = R"({"type":"SIMPLEPERF_SPLIT_END"})";
  const std::string start = kSimpleperf + attr("", R"("type":2,"config":5)");
  for (const std::string& records : {holding("HEADER_TRACING_DATA", tracing),
                                     holding("SIMPLEPERF_TRACING_DATA", tracing), pieces + end}) {
    EXPECT_THAT(converted(std::string(start).append(records).append(kSample)),
                HasSubstr("name: own"));
  }
  EXPECT_THAT(
      converted(start + end + R"({"type":"SIMPLEPERF_DSO","opaque":true})" + pieces + kSample),
      HasSubstr("name: tracepoint_5"));
  EXPECT_THAT(account_, HasSubstr("a split record that has no end"));
}

// Frame 1 is in the kernel and was called by frame 2. Frame 3 calls itself.
std::string with_stack_table(const std::string& samples, const std::string& tables = "01") {
  const auto frame = [](u64 index, u64 address, u64 caller) {
    return little_endian(index, 4) + little_endian(address | caller << 40, 8);
  };
  const std::string table = tables + "000000" + little_endian(7, 8) + little_endian(3, 4) +
                            frame(1, u64{1} << 63 | 0x1234, 2) + frame(2, 0x5678, 0) +
                            frame(3, 1, 3);
  return kHiperf + feature("HIPERF_RECORD_TIME", R"("value":"now")") +
         feature("HIPERF_FILES_UNISTACK_TABLE", R"("data":")" + table + '"') +
         attr(R"("CALLCHAIN")") + samples;
}

std::string with_stack_id(u64 index, u64 frames) {
  return R"({"type":"SAMPLE","pid":7,"extra":")" + little_endian(index | frames << 23, 8) + "\"}";
}

TEST_F(ConvertFor, PutsHiperfsCallchainsBack) {
  const std::string dump = converted(with_stack_table(with_stack_id(1, 9) + with_stack_id(3, 2) +
                                                      with_stack_id(0, 0) + kSample + kRound));
  EXPECT_THAT(dump, AllOf(HasSubstr(R"("callchain":["0xffffff0000001234","0x5678"]})"),
                          HasSubstr(R"("callchain":["0x1","0x1"]})"),
                          HasSubstr(R"("args":["hiperf","record","-a"])"),
                          HasSubstr(R"("dialect":"perf")"), Not(HasSubstr("extra"))));
  for (const std::string& text :
       {with_stack_table(with_stack_id(4, 1)), with_stack_table(with_stack_id(3, 9000)),
        with_stack_table(with_stack_id(1, 2), "02")}) {
    expect_refused(text, "1 sample whose callchain");
  }
}

using CheckForReaders = ConvertFor;

TEST_F(CheckForReaders, EndsWithWhoCanOpenTheFile) {
  assemble(attr("", R"("size":136)") + kSample + R"({"type":200})");
  const Outcome plain = perfref({"check", "in"});
  EXPECT_EQ(plain.status, 0);
  EXPECT_THAT(plain.out, EndsWith("in: perf 7.3 misreads it (record.unknown-type); perf 6.1 and "
                                  "6.12 refuse it (record.unknown-type)\n"));
  EXPECT_THAT(perfref({"check", "--json", "in"}).out,
              ContainsRegex(R"("perf-7.3": \{[^}]*"misreads"[^}]*"record.unknown-type")"));
  assemble(attr("", R"("size":136)") + kSample);
  EXPECT_THAT(perfref({"check", "in"}).out,
              EndsWith("in: perf 6.12 and 7.3 read it; perf 6.1 refuses it (attr.newer-size)\n"));
}

TEST_F(CheckForReaders, FailsOnlyForThoseThatAreNamed) {
  assemble(attr("", R"("size":144)") + kSample);
  EXPECT_EQ(perfref({"check", "--strict", "--reader", "perf-7.3", "in"}).status, 0);
  const Outcome old = perfref({"check", "--reader", "perf-6.1,perf-6.12,perf-6.1", "in"});
  EXPECT_EQ(old.status, 1);
  EXPECT_THAT(
      old.out,
      HasSubstr("\n  perf 6.1 refuses the recording.\n  perf 6.12 refuses the recording.\nin: "));
  EXPECT_THAT(perfref({"check", "--json", "--reader", "perf-6.1", "in"}).out,
              HasSubstr(R"("effects")"));
  EXPECT_EQ(perfref({"check", "--reader", "perf-6.1", "--allow", "attr.newer-size", "in"}).status,
            0);
  EXPECT_EQ(perfref({"check", "--reader", "perf", "in"}).status, 2);
}

TEST_F(CheckForReaders, ReportsPassedAndUnreadFilesInEachFormat) {
  assemble(attr() + kSample);
  EXPECT_THAT(perfref({"check", "--junit", "-", "in", "none"}).out,
              AllOf(HasSubstr(R"(tests="2" failures="0" errors="1")"), HasSubstr("7.3 read it")));
  EXPECT_THAT(perfref({"check", "--json", "in", "none"}).out,
              AllOf(HasSubstr(R"("error": )"), Not(HasSubstr("advice"))));
  EXPECT_THAT(perfref({"explain"}).out, ContainsRegex("reader.trace +note +perf stops at"));
}

TEST_F(CheckForReaders, NamesRepairOnlyIfThereIsAHeader) {
  assemble(attr() + kSample);
  const std::string sound = read_file(directory_ / "in");
  for (const auto& [bytes, helps] :
       {std::pair("x" + sound.substr(1), true), std::pair("text before it\n" + sound, true),
        std::pair(std::string(200, '\0'), false), std::pair(std::string(200, '\1'), false)}) {
    write_file(directory_ / "in", bytes);
    const std::string out = run({kPerfref, "check", "-"}, {.input = directory_ / "in"}).out;
    EXPECT_EQ(out.contains("perfref repair - -o perf.data.repaired\n"), helps) << out;
    EXPECT_EQ(perfref({"repair", "in", "-o", "out"}).status <= 1, helps);
  }
}

TEST_F(CheckForReaders, NamesTheCommandThatHelps) {
  assemble(attr() + kSample);
  EXPECT_THAT(perfref({"check", "in"}).out, Not(HasSubstr("perfref ")));
  assemble(kPipe + attr() + R"({"type":"BPF_METADATA"})");
  EXPECT_THAT(perfref({"check", "--reader", "perf-6.12", "in"}).out,
              HasSubstr("in: to open it in perf 6.12: perfref convert in -o in.perf-6.12 --for "
                        "perf-6.12 --layout file\n"));
  EXPECT_THAT(perfref({"check", "--reader", "perf-7.3", "in"}).out, Not(HasSubstr("perfref ")));

  assemble(R"({"type":"header","layout":"dir"})" + attr() + kSample +
           R"({"type":"part"}{"type":"bytes","data":"09"})");
  EXPECT_THAT(perfref({"check", "in/"}).out,
              HasSubstr("in/: to repair it: perfref repair in/ -o in.repaired\n"));
  EXPECT_THAT(perfref({"check", "in/."}).out, HasSubstr("/in.repaired\n"));
  std::filesystem::rename(directory_ / "in", directory_ / "-a;b");
  EXPECT_THAT(perfref({"check", "--", "-a;b"}).out,
              HasSubstr("perfref repair './-a;b' -o './-a;b.repaired'\n"));
  EXPECT_THAT(perfref({"check", "--json", "--", "-a;b"}).out,
              ContainsRegex(R"("advice": \[[^]]*"repair",[^]]*"\./-a;b",)"));
}

}  // namespace
}  // namespace perfref::test
