// Recordings that trip some perf, as text for `perfref assemble`.
#pragma once

#include <string>
#include <vector>

namespace perfref::test {

struct ReaderCase {
  std::string rule;
  std::string reactions;  // Of perf 6.1, 6.12 and 7.3, in the letters of the profile table.
  std::string text;
  std::string
      conversion;  // Part of what `convert --for` says, for the first that does not read it.
};

inline const std::string kPipe = R"({"type":"header","layout":"pipe"})";
inline const std::string kSample = R"({"type":"SAMPLE","ip":4096,"pid":7,"tid":7})";
inline const std::string kSimpleperf = R"({"type":"header","dialect":"simpleperf"}
    {"type":"feature","feature":"CMDLINE","args":["simpleperf"]})";
inline const std::string kHiperf = R"({"type":"header","dialect":"hiperf"}
    {"type":"feature","feature":"CMDLINE","value":"hiperf record -a"})";

// It samples IP, TID and these fields.
inline std::string attr(const std::string& fields = "", const std::string& more = "",
                        const std::string& ids = "1") {
  return R"({"type":"attr","ids":[)" + ids + R"(],"attr":{"sample_type":["IP","TID")" +
         (fields.empty() ? "" : ",") + fields + (more.empty() ? "]" : "],") + more + "}}";
}

inline std::string feature(const std::string& name, const std::string& fields) {
  return R"({"type":"feature","feature":")" + name + "\"," + fields + "}";
}

inline std::vector<ReaderCase> reader_cases() {
  const std::string plain = attr() + kSample;
  const std::string big = R"({"type":"header","endian":"big"})";
  const std::string big_pipe = R"({"type":"header","endian":"big","layout":"pipe"})";
  const std::string host = feature("HOSTNAME", R"("value":"h")");
  const std::string cpus = feature("NRCPUS", R"("available":1,"online":1)");
  const std::string compressed = R"({"type":"header","compress":1})" + plain + cpus;
  const std::string topology = R"("packages":["0"],"cores":["0"],)";
  const std::string ptt = R"({"type":"AUXTRACE_INFO","trace_type":6,"words":[10]})";
  const std::string trace =
      R"({"type":"AUXTRACE","payload_size":8}{"type":"bytes","data":"0000000000000000"})";
  const std::string old_id =
      R"("entries":[{"misc":32769,"no_pid":true,"filename":"[kernel.kallsyms]"}])";
  const auto adding_id = [](const std::string& id) {
    return kSimpleperf + attr(R"("ID")") + attr(R"("ID")", "", "2") +
           R"({"type":"SIMPLEPERF_EVENT_ID","entries":[{"event":1,"id":)" + id + "}]}" +
           R"({"type":"SAMPLE","event":1,"ip":4096,"pid":7,"tid":7,"id":)" + id + "}";
  };
  const auto counting = [](const std::string& id) {
    return attr(R"("ID","BRANCH_STACK")", R"("branch_sample_type":["ANY","COUNTERS"])", id);
  };
  return {
      {"attr.newer-size", "R..", attr("", R"("size":136,"config3":1)") + kSample,
       "attr fields that perf 6.1 does not know"},
      {"attr.newer-size", "RR.", attr("", R"("size":144,"flags":["defer_output"])") + kSample,
       "attr bits that perf 6.1 does not know"},
      {"attr.read-without-id", "RRR", attr(R"("READ")") + kSample, "the counter values of samples"},
      {"attr.tracepoint-format", "RRR", attr("", R"("type":2,"config":5)") + kSample,
       "1 tracepoint format"},
      {"header.old-form", "RRR", R"({"type":"header","first_magic":true})" + plain,
       "the magic number"},
      {"id.unlisted", "RRR",
       plain +
           R"({"type":"ID_INDEX","entries":[{"id":9},{"id":1}],"has_guests":true,"guests":[{},{}]})",
       "ids that no event lists"},
      {"feature.cpu-count", "..R", plain + feature("NRCPUS", R"("online":2)"),
       "changed  feature NRCPUS"},
      {"feature.empty", "..R", plain + feature("CPUDESC", R"("empty":true)"),
       "dropped  feature CPUDESC"},
      {"feature.version", "RRR", compressed + feature("CACHE", R"("version":2)"),
       "its version is 2"},
      {"feature.version", "..R", plain + feature("CACHE", R"("version":2)"), "its version is 2"},
      {"feature.version", "MMR",
       R"({"type":"header","layout":"dir"})" + plain + feature("CACHE", R"("version":2)") +
           R"({"type":"part"})" + kSample,
       "its version is 2"},
      {"compressed.newer-type", "RR.",
       attr() + feature("COMPRESSED", R"("level":1)") +
           R"({"type":"COMPRESSED2"}{"type":"SAMPLE","compressed":true})",
       "from type 83 to 81"},
      {"record.unaligned", "..R", plain + R"({"type":"CPU_MAP","cpus":[0,1,2,3],"extra":""})",
       "1 record padded"},
      {"record.unknown-type", "RRM", plain + R"({"type":200})", "1 record of type 200"},
      {"record.old-form", "..M", plain + R"({"type":"HEADER_EVENT_TYPE","name":"cycles"})",
       "of type HEADER_EVENT_TYPE"},
      {"dialect.private", "RRM", kSimpleperf + plain + R"({"type":"SIMPLEPERF_DEBUG"})",
       "that only simpleperf reads"},
      {"dialect.private", "RR?",
       kSimpleperf + plain + R"({"type":"SIMPLEPERF_KERNEL_SYMBOL","kallsyms":")" +
           std::string(70000, 'f') + R"("})",
       "that only simpleperf reads"},
      {"dialect.private", "RRM", adding_id("2"), "that only simpleperf reads"},
      {"dialect.private", "RR?", adding_id("3"), "that only simpleperf reads"},
      {"build-id.size", "??.",
       plain + R"({"type":"MMAP2","misc":16386,"len":1,"build_id_size":21,"filename":"/a"})",
       "a build id of 20 bytes"},
      {"build-id.size", "??.",
       plain + R"({"type":"HEADER_BUILD_ID","misc":32770,"build_id_size":21,"filename":"/a"})",
       "a build id of 20 bytes"},
      {"reader.newer-record", "RR.", plain + R"({"type":"BPF_METADATA"})", "of type BPF_METADATA"},
      {"reader.newer-record", "RR.", plain + R"({"type":"CALLCHAIN_DEFERRED"})",
       "1 deferred callchain"},
      {"reader.newer-feature", "RR.", kPipe + plain + feature("CLN_SIZE", R"("value":64)"),
       "feature CLN_SIZE"},
      {"reader.newer-feature", "RR.",
       kPipe + plain + R"({"type":"HEADER_FEATURE","feature":35,"empty":true})", "end marker"},
      {"reader.branch-counters", "?..", counting("1") + kSample, "branch counters"},
      {"reader.branch-counters", "???", counting("1") + counting("2") + kSample, "branch counters"},
      {"reader.simd-registers", "???",
       kPipe + attr(R"("REGS_INTR")", R"("size":176,"simd_regs_enabled":1)") +
           R"({"type":"SAMPLE","regs_intr":{"abi":6}})",
       "SIMD registers"},
      {"reader.call-stack", "???",
       attr(R"("CALLCHAIN")", R"("branch_sample_type":["CALL_STACK"])") + kSample, "CALL_STACK"},
      {"reader.big-endian", "..R", big + plain, "an empty HOSTNAME"},
      {"reader.big-endian", "RR.", big_pipe + plain + host, "to little-endian"},
      {"reader.big-endian", "??.",
       big + plain + host + R"({"type":"KSYMBOL"}{"type":"BPF_EVENT"}{"type":"READ"})",
       "to little-endian"},
      {"reader.big-endian", "???", big_pipe + attr(R"("RAW")") + kSample, "raw data"},
      {"reader.big-endian", "??.", big + attr("", R"("size":0)") + kSample + host,
       "to little-endian"},
      {"reader.socket-id", "RR.",
       compressed +
           feature("CPU_TOPOLOGY", topology + R"("cpus":[{"socket_id":9}],"no_dies":true)"),
       "socket 9"},
      {"reader.topology-padding", "..R",
       plain + cpus + feature("CPU_TOPOLOGY", topology + R"("no_cpus":true,"extra":"00")"),
       "changed  feature CPU_TOPOLOGY"},
      {"reader.no-id", "RRR", attr() + attr("", "", "2") + R"({"type":"FINISHED_ROUND"})",
       "perf 6.1 still refuses the result"},
      {"reader.tracepoint-raw", "???",
       attr("", R"("type":2,"config":5)") + kSample +
           feature("TRACING_DATA",
                   R"("header_page":"x","ftrace_formats":[{"text":"name: a\nID: 5\n"}])"),
       "their id in it"},
      {"reader.trace-in-pipe", "?..", kPipe + plain + ptt + trace,
       "perf 6.1 still may fail on the result"},
      {"reader.old-build-id", "??.", plain + feature("BUILD_ID", old_id),
       "changed  feature BUILD_ID"},
      {"reader.tracing-format", "?RR",
       plain +
           feature("TRACING_DATA",
                   R"("header_page":"x","systems":[{"name":"s","formats":[{"text":"nonsense"}]}])"),
       "dropped  feature TRACING_DATA"},
      {"reader.dialect-feature", "..R", kHiperf + plain, "from one string to a list"},
      {"reader.trace", "RRR", plain + trace, "of type AUXTRACE"},
      {"reader.trace", "RRR", plain + R"({"type":"AUXTRACE_INFO","trace_type":1})" + trace,
       "of type AUXTRACE_INFO"},
      {"reader.trace", "RRR", plain + R"({"type":"AUXTRACE_INFO","trace_type":8})",
       "of type AUXTRACE_INFO"},
      {"reader.trace", "RRR",
       plain + R"({"type":"AUXTRACE_INFO","trace_type":3,"words":[9,0,0,0]})",
       "of type AUXTRACE_INFO"},
      {"reader.trace", "RR.", plain + R"({"type":"AUXTRACE_INFO","trace_type":7,"words":[0]})",
       "of type AUXTRACE_INFO"},
  };
}

}  // namespace perfref::test
