// Cases for the rules on records.
#include "rule_cases.h"

namespace witness {
namespace {

using Strings = std::vector<std::string>;

// A case in which records lie between two sound samples.
RuleCase among(std::string rule, const Wire& bad, const Wire& good, Strings background = {}) {
  const auto around = [](const Wire& records) {
    return sound().add(records).add(kernel_sample(99));
  };
  return vary<Wire>(std::move(rule), around, bad, good, std::move(background));
}

// A case in which an event has one sample, with the given body.
RuleCase sampled(std::string rule, const Event& event, const Wire& bad, const Wire& good) {
  const auto holding = [&](const Wire& body) {
    return declaring(event).feature(7, Wire().u32(2).u32(2)).add(body.record(9, 1));
  };
  return vary<Wire>(std::move(rule), holding, bad, good);
}

// A case in which each string is the payload of a compressed record.
RuleCase chunks(std::string rule, const Strings& bad, const Strings& good) {
  const auto holding = [](const Strings& payloads) {
    Recording recording = sound().compression(4096);
    for (const std::string& payload : payloads) recording.add(compressed(81, payload));
    return recording;
  };
  return vary<Strings>(std::move(rule), holding, bad, good);
}

Wire with_size(const Wire& record, uint64_t size) {
  return Wire().raw(patched(record.bytes(), 6, 2, size));
}

// A kernel record of the default event.
Wire trailed(uint32_t type, Wire body, uint16_t misc = 0) {
  return body.add(trailer()).record(type, misc);
}

Wire range(uint64_t addr = 0x1000, uint64_t len = 0x1000) {
  return Wire().u32(7).u32(7).u64(addr).u64(len).u64(0);
}

Wire mmap2(const Wire& identity, uint16_t misc = 2) {
  return trailed(10, range().add(identity).u32(5).u32(2).cstr8("/bin/cat"), misc);
}

Wire auxtrace_of_size(uint64_t size) { return Wire().u64(size).zeros(32).record(71); }

std::string kernel_samples(size_t count) {
  Wire all;
  for (size_t i = 0; i < count; ++i) all.add(kernel_sample());
  return all.bytes();
}

// A zstd frame of one stored block, with the given bytes after its magic number.
std::string stored_frame(const Wire& header, unsigned block_type = 0) {
  const std::string content = kernel_samples(1);
  return Wire()
      .u32(0xfd2fb528)
      .add(header)
      .integer(3, content.size() << 3 | block_type << 1 | 1)
      .raw(content)
      .bytes();
}

}  // namespace

RuleCases framing_cases() {
  const Wire sample = kernel_sample();
  const std::string pipe = sound().pipe();
  const auto last = [](const Wire& record) { return sound().add(record); };
  const auto in_ring = [](const std::string& bytes) {
    return Specimen::Files{{"data", sound().feature(24, Wire().u64(1)).file()}, {"data.0", bytes}};
  };
  const Wire debug = Wire().u64(1).cstr8("text").record(32778);
  const auto piece = [&](size_t size) {
    return Wire().raw(debug.bytes().substr(0, size)).record(32772);
  };
  const Wire end = Wire().record(32773);
  return {
      among("record.framing-lost", with_size(sample, 24), sample),
      among("record.framing-lost", with_size(sample, 40), sample),
      among("record.framing-lost",
            Wire().record(0xdeadbeef).add(Wire().record(0xfeedface)).zeros(8), sample),
      among("record.framing-lost", Wire().record(0xdeadbeef).add(Wire().record(87)).zeros(8),
            sample),
      among("record.impossible-type", Wire().record(0xdeadbeef).add(Wire().record(0xdeadbeef)),
            sample),
      among("record.impossible-type", Wire().record(0), sample),
      among("record.impossible-type", Wire().record(65536), Wire().record(65535),
            {"record.unknown-type"}),
      among("record.past-section", Wire().raw(noise(64)), sample),
      among("record.framing-lost", Wire().u64(1).record(9).add(Wire().record(0xdeadbeef)), sample),
      among("dialect.malformed", Wire().record(32770), debug, {"dialect.private"}),
      among("record.size", with_size(sample, 7), sample),
      among("record.size", Wire().zeros(8), finished_round()),
      vary<Wire>("record.past-section", last, with_size(sample, 40), sample),
      vary<Wire>("record.payload-cut", last, auxtrace_of_size(16).u64(0),
                 auxtrace_of_size(8).u64(0)),
      {"stream.cut", pipe.substr(0, pipe.size() - 1), pipe},
      vary<std::string>("stream.cut", in_ring, sample.bytes().substr(0, 1), sample.bytes()),
      {"stream.stray-text", pipe + "[ perf record: Captured and wrote 0.001 MB ]\n", pipe},
      among("record.swallowed", with_size(sample, 64).add(sample), Wire(sample).add(sample)),
      among("record.split", piece(16).add(end), piece(24).add(end), {"dialect.private"}),
      among("record.split", piece(24), piece(24).add(end), {"dialect.private"}),
      among("dialect.private", debug, finished_round()),
      among("dialect.malformed", Wire().u64(1).u64(1).u64(5).record(32774),
            Wire().u64(1).u64(0).u64(5).record(32774), {"dialect.private"}),
  };
}

RuleCases compression_cases() {
  const std::string two = kernel_samples(2);
  const std::string frame = zstd_frame(two);
  const std::string open = zstd_flushes({two}).front();
  const Wire small_window = Wire().u8(0).u8(0);
  const std::string stored = stored_frame(small_window);
  const auto window = [](unsigned log) { return stored_frame(Wire().u8(0).u8((log - 10) << 3)); };
  const auto dictionary = [](unsigned id) { return stored_frame(Wire().u8(1).u8(0).u8(id)); };
  // The descriptor of a frame follows its magic number, and its bit 2 promises a checksum.
  const std::string promising = patched(open, 4, 1, integer_at(open, 4, 1) | 4);
  const auto wrapped = [&](uint64_t type) {
    return sound().compression().add(compressed(type, frame));
  };
  const auto sized = [&](uint64_t size) {
    return sound().compression().add(Wire().u64(size).raw(frame).align8().record(83));
  };
  const Recording bare = sound().add(compressed(81, frame));
  const Wire late_feature = Wire().u64(27).u32(0).u32(1).u32(1).u32(1).u32(4096).record(80);
  return {
      chunks("compressed.joined-streams", {open, open}, {frame, open}),
      vary("compressed.data-size", sized, frame.size() + 8, frame.size(),
           {"compressed.newer-type"}),
      chunks("compressed.not-zstd", {two}, {frame}),
      chunks("compressed.not-zstd", {frame + std::string(8, '\0')}, {frame}),
      chunks("compressed.not-zstd", {frame + std::string(2, '\0'), frame}, {frame, frame}),
      chunks("compressed.not-zstd", {frame + std::string(2, '\0')}, {frame}),
      chunks("compressed.corrupt", {stored_frame(small_window, 3)}, {stored}),
      chunks("compressed.checksum", {patched(frame, frame.size() - 4, 4, 0)}, {frame}),
      chunks("compressed.window", {window(28)}, {window(27)}),
      chunks("compressed.dictionary", {dictionary(1)}, {dictionary(0)}),
      chunks("compressed.cut-block", {open.substr(0, open.size() - 1)}, {open}),
      chunks("compressed.cut-record", {zstd_frame(two.substr(0, 40))},
             {zstd_frame(two.substr(0, 40)), zstd_frame(two.substr(40))}),
      chunks("compressed.unverified", {promising}, {open}),
      chunks("compressed.nested", {zstd_frame(compressed(81, frame).bytes())}, {frame}),
      chunks("compressed.payload", {zstd_frame(auxtrace_of_size(8).u64(0).bytes())},
             {zstd_frame(auxtrace_of_size(0).bytes())}),
      {"compressed.no-feature", bare, wrapped(81)},
      {"compressed.no-feature", Recording(bare).add(late_feature).pipe(), wrapped(81).pipe()},
      chunks("compressed.empty", {open.substr(0, 8), open.substr(8)}, {open}),
      chunks("compressed.overlong", {zstd_frame(kernel_samples(129))},
             {zstd_frame(kernel_samples(128))}),
      chunks("compressed.several-frames", {frame + frame}, {frame, frame}),
      vary("compressed.newer-type", wrapped, 83, 81),
  };
}

RuleCases record_cases() {
  const Wire task = Wire().u32(7).u32(7);
  const auto comm = [&](const Wire& name) { return trailed(3, Wire(task).add(name)); };
  const Wire cat = comm(Wire().cstr8("cat"));
  const Wire inode = Wire().zeros(24);
  const auto build_id = [](uint8_t size) { return mmap2(Wire().u8(size).zeros(23), 2 | 1 << 14); };
  const auto cpu_map = [](uint16_t form) { return Wire().u16(form).zeros(6).record(74); };
  const auto cpu_mask = [](uint16_t size) {
    return Wire().u16(1).u16(0).u16(size).zeros(2).record(74);
  };
  const auto update = [](uint64_t kind) { return Wire().u64(kind).u64(0).zeros(8).record(78); };
  const auto chain = [](uint64_t count) { return Wire().u64(count).u64(0x1000); };
  const auto stack = [](uint64_t valid) { return Wire().u64(8).u64(0).u64(valid); };
  const auto raw = [](uint32_t size) { return Wire().u32(size).zeros(12); };
  return {
      among("record.overrun", trailed(2, Wire().u64(0)), trailed(2, Wire().zeros(16))),
      {"record.overrun", Recording().add(Wire().zeros(16).record(5)),
       Recording().add(Wire().zeros(24).record(5))},
      among("record.overrun", Wire().record(14), trailed(14, Wire())),
      among("record.overrun", trailed(22, Wire().u64(1).add(chain(2))),
            trailed(22, Wire().u64(1).add(chain(1)))),
      among("record.leftover", Wire().u64(5).record(68), finished_round()),
      among("record.unaligned", comm(Wire().chars("cat", 4)), cat),
      among("record.unknown-type", Wire().record(87), Wire().record(82)),
      among("record.unknown-type", trailed(23, Wire().u64(0)), trailed(21, Wire().u64(0))),
      among("record.unknown-value", trailed(14, Wire(), 6), trailed(14, Wire(), 5)),
      among("record.unknown-value", trailed(14, Wire(), 1 << 11), trailed(14, Wire(), 1 << 13)),
      among("record.unknown-value", cpu_map(3), cpu_map(2)),
      among("record.unknown-value", cpu_mask(2), cpu_mask(4)),
      among("record.unknown-value", update(4), update(1)),
      among("record.old-form", trailed(10, range().add(inode).cstr8("/bin/cat"), 2), mmap2(inode)),
      among("record.old-form", Wire().u64(0).cstr8("cycles").record(65), update(2)),
      among("text.unterminated", comm(Wire().raw("8 bytes.")), comm(Wire().cstr8("7 bytes"))),
      among("build-id.size", build_id(21), build_id(20)),
      sampled("sample.overrun", {.sample_type = kCallchain}, chain(2), chain(1)),
      sampled("sample.overrun", {.sample_type = kIp | kCodePageSize}, Wire().u64(1),
              Wire().u64(1).u64(4096)),
      sampled("sample.leftover", {.sample_type = kCallchain}, chain(0), chain(1)),
      sampled("sample.dyn-size", {.sample_type = kStackUser, .stack_user = 8}, stack(9), stack(8)),
      {"sample.dyn-size",
       Recording()
           .event({.sample_type = kStackUser, .stack_user = 8})
           .add(stack(9).u64(1).record(9, 1)),
       Recording()
           .event({.sample_type = kStackUser, .stack_user = 8})
           .add(stack(8).u64(1).record(9, 1)),
       {"sample.leftover"}},
      sampled("sample.unpadded", {.sample_type = kRaw}, raw(8), raw(12)),
      sampled("sample.regs-abi", {.sample_type = kRegsUser, .regs_user = 1}, Wire().u64(3).u64(0),
              Wire().u64(2).u64(0)),
  };
}

RuleCases meaning_cases() {
  const auto ran = [](uint64_t running) { return Wire().u64(1).u64(10).u64(running).u64(0); };
  const auto in_mode = [](uint16_t misc) {
    return Wire().u64(0x1000).add(trailer(10)).record(9, misc);
  };
  const auto chain = [](int64_t marker, size_t after) {
    return Wire().u64(1 + after).u64(marker).zeros(8 * after);
  };
  const auto after_two_rounds = [](uint64_t time) {
    return finished_round().add(kernel_sample(20)).add(finished_round()).add(kernel_sample(time));
  };
  const auto mmap = [](uint64_t addr, uint64_t len) {
    return trailed(1, range(addr, len).cstr8("/bin/cat"), 2);
  };
  const auto user_sample = [&](uint64_t ip) { return mmap(0x1000, 0x1000).add(sample(10, ip)); };
  const auto forked_from = [](uint32_t parent) {
    const Wire fork = trailed(7, Wire().u32(8).u32(parent).u32(8).u32(parent).u64(0));
    return mmap2(Wire().zeros(24))
        .add(fork)
        .add(Wire().u64(0x1000).u32(8).u32(8).u64(10).record(9, 2));
  };
  const auto lost = [](uint64_t count) { return trailed(2, Wire().u64(0).u64(count)); };
  const auto aux = [](uint64_t flags) { return trailed(11, Wire().zeros(16).u64(flags)); };
  const Event chains{.sample_type = kCallchain};
  return {
      sampled("sample.read-times", {.sample_type = kRead, .read_format = 7}, ran(11), ran(10)),
      sampled("sample.empty-group", {.sample_type = kRead, .read_format = 12}, Wire().u64(0),
              Wire().u64(1).zeros(16)),
      among("sample.cpumode", in_mode(0), in_mode(1)),
      sampled("callchain.marker", chains, chain(-4095, 1), chain(-4096, 1)),
      sampled("callchain.marker", chains, chain(-129, 1), chain(-128, 1)),
      sampled("callchain.garbage", chains, Wire().u64(2).u64(-512).u64(-1),
              Wire().u64(2).u64(-512).u64(1)),
      sampled("callchain.garbage", chains, Wire().u64(2).u64(-512).u64(-640),
              Wire().u64(2).u64(-512).u64(640)),
      sampled("callchain.garbage", chains, Wire().u64(3).u64(-512).u64(-128).u64(-1),
              Wire().u64(3).u64(-512).u64(-128).u64(1)),
      sampled("callchain.cookie", chains, chain(-640, 0), chain(-640, 1)),
      sampled("cpu.range", {.sample_type = kCpu}, Wire().u32(2).u32(0), Wire().u32(1).u32(0)),
      sampled("cpu.range", {.sample_type = kCpu}, Wire().u32(-2).u32(0), Wire().u32(-1).u32(0)),
      among("time.round", after_two_rounds(9), after_two_rounds(10)),
      among("map.range", mmap(0x1000, 0), mmap(0x1000, 1)),
      among("map.range", mmap(-0x1000, 0x1001), mmap(-0x1000, 0x1000)),
      among("sample.user-address", mmap(0x1000, 0x1000).add(in_mode(1)),
            mmap(0x1000, 0x1000).add(in_mode(2))),
      among("map.missing", user_sample(0x2000), user_sample(0x1fff)),
      among("map.missing", mmap(0x3000, 0x1000).add(user_sample(0x2800)),
            mmap(0x1800, 0x2000).add(user_sample(0x2800))),
      among("map.missing", forked_from(6), forked_from(7)),
      among("map.timed-out", mmap2(Wire().zeros(24), 2 | 1 << 12), mmap2(Wire().zeros(24))),
      among("data.lost", lost(1), lost(0)),
      among("data.lost", trailed(13, Wire().u64(1)), trailed(13, Wire().u64(0))),
      among("data.lost", aux(1), aux(2)),
      among("data.throttled", trailed(5, Wire().zeros(24)), trailed(6, Wire().zeros(24))),
  };
}

}  // namespace witness
