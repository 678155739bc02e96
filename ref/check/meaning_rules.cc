#include "perfref/check/meaning_rules.h"

namespace perfref {
namespace {

[[gnu::always_inline]] inline size_t next_marker(const Words& chain, size_t start) {
  return chain.find(start, [](u64 entry) { return is_chain_marker(entry); });
}

bool is_known_marker(ChainMarker marker) {
  switch (marker) {
    case ChainMarker::hypervisor:
    case ChainMarker::kernel:
    case ChainMarker::user:
    case ChainMarker::user_deferred:
    case ChainMarker::guest:
    case ChainMarker::guest_kernel:
    case ChainMarker::guest_user:
      return true;
  }
  return false;
}

}  // namespace

MeaningRules::MeaningRules(Inspection& inspection)
    : inspection_(inspection), metadata_(inspection.metadata), losses_(metadata_) {}

inline void MeaningRules::check_misc(const RawRecord& raw) {
  if ((raw.misc & misc::kUndefined) != 0 || raw.cpu_mode() > CpuMode::guest_user) {
    add("record.unknown-value"_rule, raw, "misc", "misc is {:#x}, which is undefined", raw.misc);
  }
}

inline void MeaningRules::check_time_and_cpu(const RawRecord& raw, const Event& event, u64 time,
                                             i32 cpu) {
  const bool in_sample = raw.type == RecordType::sample;
  if (raw.part != part_) {
    part_ = raw.part;
    rounds_ = {};
  }
  if (time != 0 && time != UINT64_MAX) {
    // A ring that is written backward is dumped newest first.
    if (time < rounds_.horizon() && !event.attr.has(attr_flag("write_backward"))) {
      add("time.round"_rule, raw, in_sample ? "time" : "sample_id.time",
          "the record is {} ns older than the rounds promised, which was {}",
          rounds_.horizon() - time, rounds_.horizon());
    }
    rounds_.saw(time);
  }
  const u32 available = metadata_.context().cpus_available;
  if (static_cast<u32>(cpu) >= available && available != 0 && cpu != -1) {
    add("cpu.range"_rule, raw, in_sample ? "cpu" : "sample_id.cpu",
        "the CPU is {}, but NRCPUS has only {}", cpu, available);
  }
}

// An event that lists no ids makes no claim about them.
inline void MeaningRules::require_listed(const RawRecord& raw, Name field, u64 id) {
  const Event* first = metadata_.events.first();
  if (id != 0 && first != nullptr && !first->ids.empty() && metadata_.events.find(id) == nullptr) {
    add("id.unlisted"_rule, raw, field, "no event lists id {}", id);
  }
}

void MeaningRules::check_sample(const RawRecord& raw, const Sample& sample, const Event& event) {
  const Attr& attr = event.attr;
  check_misc(raw);
  check_time_and_cpu(raw, event, sample.time, sample.cpu);
  if (sample.identifier != sample.id && attr.samples(sample_bit("ID")) &&
      attr.samples(sample_bit("IDENTIFIER"))) {
    add("id.mismatch"_rule, raw, "id", "the id is {}, and the identifier {}", sample.id,
        sample.identifier);
  } else if ((sample.identifier | sample.id) != 0) {
    require_listed(raw, sample.id != 0 ? Name("id") : Name("identifier"),
                   sample.identifier | sample.id);
  } else if (metadata_.events.several() && event.in_sample.id) {
    add("id.unlisted"_rule, raw, attr.samples(sample_bit("ID")) ? "id" : "identifier",
        "the id is 0, which readers take for the first event");
  }
  if (sample.ip != 0 && raw.cpu_mode() == CpuMode::unknown) {
    add("sample.cpumode"_rule, raw, "misc", "the sample at {:#x} has no cpumode", sample.ip);
  } else if (sample.ip != 0 && raw.cpu_mode() == CpuMode::user && attr.samples(sample_bit("TID"))) {
    mappings_.sample(sample.pid, sample.ip, raw);
  } else if (raw.cpu_mode() == CpuMode::kernel && static_cast<i64>(sample.ip) > 0 &&
             mappings_.covers(sample.pid, sample.ip)) {
    add("sample.user-address"_rule, raw, "misc", "a kernel sample is at {:#x}, in a user mapping",
        sample.ip);
  }
  if (sample.time != 0) {
    inspection_.sampled.first = std::min(inspection_.sampled.first, sample.time);
    inspection_.sampled.last = std::max(inspection_.sampled.last, sample.time);
  }
  check_callchain(raw, sample.callchain);
  constexpr u64 kLargeFields = sample_bit("READ") | sample_bit("RAW") | sample_bit("REGS_USER") |
                               sample_bit("STACK_USER") | sample_bit("REGS_INTR") |
                               sample_bit("AUX");
  if (attr.samples(kLargeFields)) check_large_fields(raw, sample, event);
}

// A marker that opens the chain, as nearly every chain has, needs no closer look.
inline void MeaningRules::check_callchain(const RawRecord& raw, const Words& chain) {
  if (chain.empty()) return;
  const auto first = static_cast<ChainMarker>(chain[0]);
  const size_t start = first == ChainMarker::user || first == ChainMarker::kernel ? 1 : 0;
  const size_t marker = next_marker(chain, start);
  if (marker < chain.size()) check_markers(raw, chain, marker, first == ChainMarker::user);
}

void MeaningRules::check_markers(const RawRecord& raw, const Words& chain, size_t start,
                                 bool in_user) {
  for (size_t i = start; i < chain.size(); i = next_marker(chain, i + 1)) {
    const auto marker = static_cast<ChainMarker>(chain[i]);
    const bool is_deferred = marker == ChainMarker::user_deferred;
    if (is_deferred && i + 2 == chain.size()) return;
    // Without frame pointers, the kernel takes whatever a user stack holds for frames.
    if (in_user && (is_deferred || !is_known_marker(marker))) {
      return add("callchain.garbage"_rule, raw, "callchain", "user frame {} is {}", i,
                 static_cast<i64>(marker));
    }
    if (!is_known_marker(marker)) {
      return add("callchain.marker"_rule, raw, "callchain", "entry {} is the unknown marker {}", i,
                 static_cast<i64>(marker));
    }
    if (is_deferred) {
      return add("callchain.cookie"_rule, raw, "callchain",
                 "{} entries follow the deferred marker, in place of one cookie",
                 chain.size() - i - 1);
    }
    in_user |= marker == ChainMarker::user;
  }
}

void MeaningRules::check_stack(const RawRecord& raw, const StackDump& stack) {
  if (stack.dyn_size <= stack.data.size()) return;
  add("sample.dyn-size"_rule, raw, "stack_user.dyn_size",
      "dyn_size is {}, but the dump has {} bytes", stack.dyn_size, stack.data.size());
}

void MeaningRules::check_large_fields(const RawRecord& raw, const Sample& sample,
                                      const Event& event) {
  if (event.attr.samples(sample_bit("READ"))) check_read(raw, sample.read, event);
  const StackDump& stack = sample.stack_user;
  check_stack(raw, stack);
  for (const auto& [field, size] : {std::pair("raw.count", sizeof(u32) + sample.raw.size()),
                                    std::pair("stack_user.data.count", stack.data.size()),
                                    std::pair("aux.count", sample.aux.size())}) {
    if (size % 8 == 0) continue;
    add("sample.unpadded"_rule, raw, field, "the field ends {} bytes short of a multiple of 8",
        8 - size % 8);
  }
  for (const auto& [field, abi] : {std::pair("regs_user.abi", sample.regs_user.abi),
                                   std::pair("regs_intr.abi", sample.regs_intr.abi)}) {
    using Abi = decltype(sample.regs_user);
    if ((abi & ~Abi::kAbiSimd) <= Abi::kAbi64) continue;
    add("sample.regs-abi"_rule, raw, field, "the abi is {:#x}", abi);
  }
}

void MeaningRules::check_read(const RawRecord& raw, const ReadValues& read, const Event& event) {
  if (read.time_running > read.time_enabled &&
      (event.attr.read_format & read_bit("TIME_ENABLED"))) {
    add("sample.read-times"_rule, raw, "read.time_running",
        "it ran for {} ns, and was enabled for {}", read.time_running, read.time_enabled);
  }
  if (read.members.empty() && (event.attr.read_format & read_bit("GROUP"))) {
    add("sample.empty-group"_rule, raw, "read.members.count", "the group has no members");
  }
  require_listed(raw, "read.id", read.single.id);
  for (const CounterValue& member : read.members) {
    require_listed(raw, "read.members.count", member.id);
  }
}

void MeaningRules::check_other(const RawRecord& raw, const Record& record, const Event* event) {
  if (event != nullptr) {
    check_misc(raw);
    check_time_and_cpu(raw, *event, record.sample_id.time, record.sample_id.cpu);
  }
  if (raw.type == RecordType::finished_round) rounds_.finish_round();
  if (raw.type == RecordType::lost || raw.type == RecordType::lost_samples) {
    losses_.count(raw);
    if (!first_loss_ && losses_.lost() != 0) first_loss_ = inspection_.reader.place_of(raw);
  }
  std::visit([&](const auto& body) { judge(raw, body); }, record.body);
}

void MeaningRules::judge(const RawRecord& raw, const Mmap& map) {
  if (map.len == 0 || (map.addr + map.len < map.addr && map.addr + map.len != 0)) {
    add("map.range"_rule, raw, "len", "a mapping at {:#x} cannot have a length of {:#x}", map.addr,
        map.len);
  }
  if (raw.cpu_mode() != CpuMode::kernel) mappings_.add(map.pid, map.addr, map.len);
}

void MeaningRules::judge(const RawRecord& raw, const Mmap2& map) {
  judge(raw, map.map);
  if (map.no_prot) add("record.old-form"_rule, raw, "filename", "this MMAP2 has no prot and flags");
  if (map.build_id_size > kBuildIdRoom) {
    add("build-id.size"_rule, raw, "build_id_size", "the build id claims {} bytes",
        map.build_id_size);
  }
  if ((raw.misc & misc::kMapsTimedOut) != 0) {
    add("map.timed-out"_rule, raw, "misc", "the mappings of process {} are incomplete",
        map.map.pid);
  }
}

void MeaningRules::judge(const RawRecord& raw, const TaskChange& task) {
  if (raw.type == RecordType::fork) mappings_.add_child(task.pid, task.ppid);
}

void MeaningRules::judge(const RawRecord& raw, const Read& read) {
  check_read(raw, read.read, *metadata_.event_of(raw));
}

void MeaningRules::judge(const RawRecord& raw, const Aux& aux) {
  if ((aux.flags & Aux::kTruncated) == 0) return;
  add("data.lost"_rule, raw, "flags", "the trace was cut short because its buffer was full");
}

void MeaningRules::judge(const RawRecord& raw, const Throttle& /*throttle*/) {
  if (raw.type != RecordType::throttle) return;
  add("data.throttled"_rule, raw, "id", "the kernel throttled an event");
}

void MeaningRules::judge(const RawRecord& raw, const CallchainDeferred& deferred) {
  check_callchain(raw, deferred.callchain);
}

void MeaningRules::judge(const RawRecord& raw, const HeaderAttr& declared) {
  const u32 size = declared.attr.size;
  if (size != 0 && (size < Attr::kFirstSize || size % 8 != 0)) {
    add("attr.size"_rule, raw, "attr.size", "an attr cannot have {} bytes", size);
  }
}

void MeaningRules::judge(const RawRecord& raw, const HeaderEventType& /*type*/) {
  add("record.old-form"_rule, raw, "type", "perf 7.3 skips this obsolete record");
}

void MeaningRules::judge(const RawRecord& raw, const HeaderTracingData& tracing) {
  inspection_.feature_sites[FeatureId::tracing_data] = {inspection_.reader.place_of(raw),
                                                        raw.offset + raw.bytes.size()};
  if (tracing.payload_size % 8 == 0) return;
  add("record.unaligned"_rule, raw, "payload_size", "a payload of {} bytes is not padded to 8",
      tracing.payload_size);
}

void MeaningRules::judge(const RawRecord& raw, const BuildId& id) {
  if ((raw.misc & misc::kBuildIdSize) == 0 || id.build_id_size <= kBuildIdRoom) return;
  add("build-id.size"_rule, raw, "build_id_size", "the build id claims {} bytes", id.build_id_size);
}

void MeaningRules::judge(const RawRecord& raw, const IdIndex& index) {
  for (const IdIndex::Entry& entry : index.entries) require_listed(raw, "entries.count", entry.id);
}

void MeaningRules::judge(const RawRecord& raw, const CpuMap& map) {
  const bool nested = raw.type == RecordType::event_update;
  if (map.form > CpuMap::Form::range) {
    add("record.unknown-value"_rule, raw, nested ? "cpus.form" : "form", "a CPU map has no form {}",
        static_cast<u16>(map.form));
  } else if (map.word_size != 4 && map.word_size != 8) {
    add("record.unknown-value"_rule, raw, nested ? "cpus.word_size" : "word_size",
        "a CPU mask has no words of {} bytes", map.word_size);
  }
}

void MeaningRules::judge(const RawRecord& raw, const Stat& stat) {
  require_listed(raw, "id", stat.id);
}

void MeaningRules::judge(const RawRecord& raw, const EventUpdate& update) {
  require_listed(raw, "id", update.id);
  if (update.kind == EventUpdate::Kind::cpus) judge(raw, update.cpus);
  if (update.kind <= EventUpdate::Kind::cpus) return;
  add("record.unknown-value"_rule, raw, "kind", "there is no update of kind {}",
      static_cast<u64>(update.kind));
}

void MeaningRules::judge(const RawRecord& raw, const simpleperf::EventIds& ids) {
  for (const auto& [event, id] : ids.entries) {
    if (event < metadata_.events.size()) continue;
    add("dialect.malformed"_rule, raw, "entries.count",
        "id {} is for attr {}, which does not exist", id, event);
  }
}

void MeaningRules::finish() {
  Report& report = inspection_.report;
  if (first_loss_) {
    report.add({.rule = "data.lost"_rule,
                .message = "the kernel dropped " + counted(losses_.lost(), "record"),
                .place = *first_loss_},
               1);
  }
  // A mapping that lay in a damaged part proves nothing about the producer.
  const AddressSpaces::Miss miss = mappings_.misses();
  if (mappings_.gave_up()) {
    report.not_checked("whether mappings cover the samples, since there are too many to follow");
  } else if (miss.samples != 0 && report.count(Severity::error) == 0) {
    report.add({.rule = "map.missing"_rule,
                .message = formatted("no mapping covers {}, the first at {:#x} in process {}",
                                     counted(miss.samples, "user sample"), miss.ip, miss.pid),
                .place = inspection_.reader.place_of(miss.first),
                .field = "ip"});
  }
}

}  // namespace perfref
