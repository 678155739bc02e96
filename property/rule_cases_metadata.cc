// Cases for the rules on all that lies around the records.
#include "rule_cases.h"
#include "witness_examples.h"

namespace witness {
namespace {

using Files = Specimen::Files;

// Where things lie in a file with one event and no ids.
constexpr size_t kAttrSizeAt = 16;
constexpr size_t kAttrsAt = 24;
constexpr size_t kDataAt = 40;
constexpr size_t kFirstAttr = 104;
constexpr size_t kFirstIds = kFirstAttr + 128;
constexpr size_t kFirstRecord = kFirstIds + 16;
constexpr size_t kFeatureTable = kFirstRecord + 32;

// A case in which one integer of a sound file is overwritten.
RuleCase overwrite(std::string rule, const Recording& recording, size_t at, uint64_t value,
                   size_t width = 8) {
  return {std::move(rule), patched(recording.file(), at, width, value), recording};
}

RuleCase cut(std::string rule, const Recording& recording, size_t size) {
  return {std::move(rule), recording.file().substr(0, size), recording};
}

RuleCase attr(std::string rule, const Event& bad, const Event& good) {
  return {std::move(rule), declaring(bad), declaring(good)};
}

RuleCase second_attr(std::string rule, const Event& bad, const Event& good) {
  const Recording first = declaring({.sample_type = kIdentifier, .ids = {1}});
  return {std::move(rule), Recording(first).event(bad), Recording(first).event(good)};
}

// On a machine of two CPUs, and with one event, whose id is 1.
RuleCase feature(std::string rule, unsigned id, const Wire& bad, const Wire& good) {
  const Recording base = declaring({.ids = {1}}).feature(7, Wire().u32(2).u32(2));
  return {std::move(rule), Recording(base).feature(id, bad), Recording(base).feature(id, good)};
}

Wire repeated(size_t count, const Wire& entry) {
  Wire list = Wire().u32(count);
  for (size_t i = 0; i < count; ++i) list.add(entry);
  return list;
}

Recording with_features() {
  return sound()
      .feature(3, Wire().str("host"))
      .feature(4, Wire().str("6.1"))
      .feature(6, Wire().str("arm"));
}

}  // namespace

RuleCases container_cases() {
  const std::string file = sound().file();
  const std::string directory = sound().feature(24, Wire().u64(1)).file();
  const std::string ring = kernel_sample().bytes();
  const Recording big = declaring({}, Order::big).feature(4, Wire(Order::big).str("6.1"));
  const Recording last_table = sound().attrs_after_data();
  const auto wide_record = [](uint64_t size_high) {
    return sound().add(Wire().u32(4).u32(0).record(32777, size_high));
  };
  return {
      {"file.empty", std::string(), file},
      {"file.wrapped", zstd_frame(file), file},
      {"file.wrapped", std::string(257, '\0') + "ustar" + std::string(250, '\0') + file, file},
      {"file.other-format", std::string("cat 7 [000] 10.000001: 1000 cycles: 1000 main\n"), file},
      {"file.other-format", "DTiJ" + file.substr(4), file},
      overwrite("file.unfinished", sound(), kDataAt + 8, 0),
      {"file.unfinished", sound().feature(5, Wire().str("perfref 1 (unfinished)")),
       sound().feature(5, Wire().str("perfref 1"))},
      cut("file.truncated", with_features(), kFeatureTable - 1),
      cut("file.truncated", with_features(), kFeatureTable + 1),
      cut("file.truncated", with_features(), with_features().file().size() - 1),
      vary("limit.exceeded", wide_record, 1024, 0, {"dialect.private"}),
      overwrite("header.magic", sound(), 7, '3', 1),
      {"header.magic", "[ perf record: Woken up ]\n" + sound().pipe(), sound().pipe()},
      overwrite("header.size", sound(), 8, 112),
      cut("header.cut", sound(), 103),
      cut("header.cut", sound(), 12),
      overwrite("header.overlap", sound(), kAttrsAt, 96),
      overwrite("header.overlap", sound(), kDataAt, kFirstRecord - 8),
      overwrite("header.attr-size", sound(), kAttrSizeAt, 0),
      {"header.old-form", "PERFFILE" + file.substr(8), file},
      overwrite("header.old-form", sound(), 8, 72),
      {"header.no-records", Recording().event({}), declaring({})},
      {"header.no-hostname", big, Recording(big).feature(3, Wire(Order::big).str("host"))},
      {"directory.no-data", Files{{"perf.data", file}}, Files{{"data", file}}},
      {"directory.parts-missing", Files{{"data", directory}},
       Files{{"data", directory}, {"data.0", ""}}},
      {"directory.parts-missing", directory, file},
      {"directory.part-numbers", Files{{"data", directory}, {"data.1", ring}},
       Files{{"data", directory}, {"data.0", ring}}},
      {"directory.part-numbers", Files{{"data", directory}, {"data.0", ring}, {"data.0.bak", ring}},
       Files{{"data", directory}, {"data.0", ring}, {"data.1", ring}}},
      {"directory.parts-ignored", Files{{"data", file}, {"data.0", ring}},
       Files{{"data", directory}, {"data.0", ring}}},
      cut("attr.table-outside", last_table, last_table.file().size() - 1),
      {"attr.table-size", patched(last_table.file(), kAttrsAt + 8, 8, 152) + std::string(8, '\0'),
       last_table},
      overwrite("feature.table", with_features(), kDataAt + 8, 0x20 + 0x30),
      overwrite("feature.outside", with_features(), kFeatureTable + 16, uint64_t{1} << 40),
      overwrite("section.overlap", with_features(), kFeatureTable + 16, kFeatureTable + 48),
      {"file.trailing-bytes", file + "x", file},
  };
}

RuleCases event_cases() {
  const auto pipe_attr = [](uint64_t size) {
    return Recording()
        .add(Wire().raw(patched(Event{.size = 64}.attr().bytes(), 4, 4, size)).record(64))
        .pipe();
  };
  const auto two_sampled = [](uint64_t fields) {
    return Recording()
        .event({.sample_type = fields, .ids = {1}})
        .event({.sample_type = fields, .ids = {2}})
        .add(Wire().u64(2).record(9));
  };
  const auto with_id = [](uint64_t id) { return Wire().u64(id).record(9); };
  const Recording listing = Recording().event({.sample_type = kIdentifier, .ids = {1}});
  const auto one_event = [&](uint64_t id) { return Recording(listing).add(with_id(id)); };
  const auto two_events = [&](uint64_t id) {
    return one_event(id).event({.sample_type = kIdentifier, .ids = {2}});
  };
  const auto both_ids = [](uint64_t id) {
    return Recording()
        .event({.sample_type = kIdentifier | kId, .ids = {1, 2}})
        .add(Wire().u64(1).u64(id).record(9));
  };
  const auto indexed = [&](uint64_t id) {
    return Recording(listing).add(Wire().u64(1).u64(id).zeros(24).record(69));
  };
  const auto tracepoint = [](uint64_t id) {
    return declaring({.type = 2, .config = id}).feature(1, tracing_data_example(Order::little));
  };
  const Recording with_ids = declaring({.ids = {1, 2}});
  const Event second{.sample_type = kIdentifier, .ids = {2}};
  return {
      overwrite("attr.size", sound(), kFirstAttr + 4, 56, 4),
      overwrite("attr.size", sound(), kFirstAttr + 4, 4096, 4),
      vary("attr.size", pipe_attr, 56, 64),
      {"attr.entry-size", sound().bare_attr_size(), sound()},
      {"attr.none", Recording().add(kernel_sample()).pipe(), sound().pipe()},
      {"attr.none", Recording().add(kernel_sample()), sound()},
      attr("attr.unknown-layout", {.sample_type = 1 << 25}, {.sample_type = 1 << 24}),
      attr("attr.unknown-layout", {.sample_type = kRead, .read_format = 4 | 32},
           {.sample_type = kRead, .read_format = 4 | 16}),
      second_attr("attr.id-position", {.sample_type = kIp | kId, .ids = {2}},
                  {.sample_type = kIp | kIdentifier, .ids = {2}}),
      second_attr("attr.sample-id-all", {.sample_type = kIdentifier, .flags = 0, .ids = {2}},
                  second),
      // perf stat's attrs may disagree, but not once there are trailers to find.
      vary(
          "attr.sample-id-all",
          [](uint64_t flags) {
            return declaring({.sample_type = kIdentifier, .flags = flags, .ids = {1}})
                .event({.sample_type = kTime, .flags = 0, .ids = {2}})
                .feature(19, Wire());
          },
          kSampleIdAll, 0),
      vary("attr.no-id", two_sampled, kTime, kId),
      attr("attr.odd-size", {.size = 88}, {.size = 96}),
      attr("attr.odd-size", {.size = 176}, {.size = 128}),
      attr("attr.newer-size", {.size = 136}, {.size = 128}),
      attr("attr.reserved", {.flags = uint64_t{1} << 40}, {.flags = uint64_t{1} << 39}),
      attr("attr.reserved", {.branch_sample_type = 1 << 20}, {.branch_sample_type = 1 << 19}),
      attr("attr.impossible", {.sample_type = kWeight | kWeightStruct}, {.sample_type = kWeight}),
      attr("attr.impossible", {.sample_type = kRegsUser},
           {.sample_type = kRegsUser, .regs_user = 1}),
      attr("attr.impossible", {.sample_type = kRegsIntr},
           {.sample_type = kRegsIntr, .regs_intr = 1}),
      attr("attr.read-without-id", {.sample_type = kRead},
           {.sample_type = kRead, .read_format = 4}),
      vary("attr.tracepoint-format", tracepoint, 317, 316),
      {"attr.tracepoint-format", declaring({.type = 2, .config = 5}), tracepoint(5)},
      overwrite("id.outside", with_ids, kFirstIds + 16, 1 << 20),
      overwrite("id.section-size", with_ids, kFirstIds + 16 + 8, 2),
      overwrite("id.section-size", two_events(2), kFirstIds + 16 + 144 + 8, 1),
      second_attr("id.duplicate", {.sample_type = kIdentifier, .ids = {1}}, second),
      vary("id.unknown", two_events, 3, 2),
      vary("id.unlisted", one_event, 3, 1),
      vary("id.unlisted", two_events, 0, 1),
      vary("id.unlisted", indexed, 3, 1),
      vary("id.mismatch", both_ids, 2, 1),
  };
}

RuleCases feature_cases() {
  const Wire host = Wire().str("host");
  const auto clock = [](uint32_t version) { return Wire().u32(version).u32(1).u64(2).u64(3); };
  const auto capabilities = [](size_t count) { return repeated(count, Wire().str("a").str("b")); };
  const auto topology = [](size_t packages) {
    return repeated(packages, Wire().str("0")).u32(1).str("0-1");
  };
  const auto domains = [](uint32_t second) {
    return Wire().u32(17).u32(1).u32(0).u32(0).u32(second).u32(0);
  };
  const auto described = [](size_t count, const Event& event, uint64_t id) {
    Wire desc = Wire().u32(count).u32(128);
    for (size_t i = 0; i < count; ++i) desc.add(event.attr()).u32(1).str("clock").u64(id);
    return desc;
  };
  const Wire desc = described(1, {}, 1);
  const auto group = [](uint32_t members) { return Wire().u32(1).str("g").u32(0).u32(members); };
  const auto index = [](uint64_t offset) { return Wire().u64(1).u64(offset).u64(8); };
  const auto compression = [](uint32_t method, uint32_t mmap_len) {
    return Wire().u32(0).u32(method).u32(1).u32(1).u32(mmap_len);
  };
  const Wire tracing = tracing_data_example(Order::little);
  const auto tracing_with = [&](size_t at, size_t width) {
    return Wire().raw(patched(tracing.bytes(), at, width, 0));
  };
  const auto build_id = [](uint8_t size) {
    return Wire().u32(0).zeros(20).u8(size).zeros(3).chars("/a", 12).record(0, 0x8002);
  };
  const auto in_pipe = [](uint64_t id) {
    return sound().add(Wire().u64(id).str("host").record(80)).pipe();
  };
  const Recording marked = sound().add(Wire().u64(32).record(80));
  const Wire meta = Wire().raw("simpleperf_version").u8(0).raw("1").u8(0);
  const auto file_list = [&](uint64_t size) {
    return sound().feature(129, meta).feature(132, Wire().u32(size).u32(1));
  };
  return {
      feature("feature.overrun", 3, Wire().u32(65).chars("host", 64), host),
      feature("feature.overrun", 11, Wire().u32(2).add(host), Wire().u32(1).add(host)),
      feature("feature.leftover", 10, Wire().u64(1).u32(0), Wire().u64(1)),
      feature("feature.empty", 3, Wire(), host),
      {"feature.unknown", sound().feature(35, Wire().u32(64)), sound().feature(34, Wire().u32(64))},
      vary("feature.record-id", in_pipe, 0, 3),
      vary("feature.record-id", in_pipe, 256, 3),
      {"feature.record-id", marked, marked.pipe()},
      feature("feature.version", 29, clock(2), clock(1)),
      feature("feature.version", 20, Wire().u32(2).u32(0), Wire().u32(1).u32(0)),
      feature("feature.version", 22, Wire().u64(2).zeros(16), Wire().u64(1).zeros(16)),
      feature("feature.too-many", 28, capabilities(513), capabilities(512)),
      feature("feature.too-many", 32, Wire().u32(17).u32(65).u64(0).u32(1).u32(0), domains(1)),
      feature("feature.event-attr", 12,
              Wire().u32(1).u32(64).add(Event().attr()).u32(1).str("clock").u64(1), desc),
      feature("feature.groups", 17, group(0), group(1)),
      feature("feature.compression", 27, compression(1, 0), compression(1, 4096)),
      {"feature.auxtrace-index", sound().add(Wire().u64(18).u64(0).record(80)).pipe(),
       sound().pipe()},
      {"feature.sample-time", sound().feature(21, Wire().u64(11).u64(12)),
       sound().feature(21, Wire().u64(10).u64(12))},
      feature("feature.cpu-count", 7, Wire().u32(2).u32(3), Wire().u32(3).u32(2)),
      {"feature.needs-nrcpus", sound().feature(13, topology(1)),
       sound().feature(13, topology(1)).feature(7, Wire().u32(2).u32(2))},
      feature("feature.topology", 13, topology(3), topology(2)),
      feature("feature.topology", 32, domains(0), domains(1)),
      feature("feature.event-count", 12, described(2, {}, 1), desc),
      feature("feature.event-attr", 12, described(1, {.config = 1}, 1), desc),
      feature("feature.event-ids", 12, described(1, {}, 2), desc),
      feature("feature.groups", 17, group(2), group(1)),
      feature("feature.auxtrace-index", 18, index(kFirstRecord), index(kFirstRecord + 8)),
      feature("feature.sample-time", 21, Wire().u64(11).u64(10), Wire().u64(10).u64(10)),
      feature("feature.topology", 14, Wire().u32(1).zeros(20).str("all"),
              Wire().u32(1).zeros(20).str("0-3,8")),
      {"feature.sample-time", sound().feature(21, Wire().u64(1).u64(9)),
       sound().feature(21, Wire().u64(1).u64(10))},
      {"feature.branch-stack", declaring({}).feature(15, Wire()),
       declaring({.sample_type = kBranchStack}).feature(15, Wire())},
      feature("feature.compression", 27, compression(1, 4097), compression(1, 4096)),
      feature("feature.compression", 27, compression(2, 4096), compression(1, 4096)),
      feature("feature.tracing-data", 1, tracing_with(0, 1), tracing),
      feature("feature.tracing-data", 1, tracing_with(16, 4), tracing),
      feature("text.unterminated", 3, Wire().u32(4).raw("host"), Wire().u32(5).chars("host", 5)),
      feature("build-id.size", 2, build_id(21), build_id(20)),
      {"dialect.private", sound().feature(129, meta), sound().feature(3, host)},
      vary("dialect.malformed", file_list, 5, 4, {"dialect.private"}),
  };
}

}  // namespace witness
