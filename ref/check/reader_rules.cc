#include "perfref/check/reader_rules.h"

#include <ranges>
#include <set>

namespace perfref {

std::optional<u64> trace_obstacle(const AuxtraceInfo& info) {
  // For Intel PT, BTS, CoreSight, SPE, s390, PTT and VPA DTL, which came after perf 6.12.
  constexpr auto kFewestWords = std::to_array<size_t>({SIZE_MAX, 10, 6, 4, 2, 0, 1, 1});
  constexpr u32 kCoreSight = 3;
  constexpr u32 kVpaDtl = 7;
  const u32 type = info.trace_type;
  if (type >= kFewestWords.size() || info.words.size() < kFewestWords.at(type)) return 0;
  if (type == kCoreSight && info.words[0] > 2) return 0;  // Its version.
  return type == kVpaDtl ? std::optional<u64>(type) : std::nullopt;
}

ReaderRules::ReaderRules(Inspection& inspection)
    : inspection_(inspection), metadata_(inspection.metadata), report_(inspection.report) {}

void ReaderRules::add(Rule rule, u64 kind, const RawRecord& record, const char* field,
                      const char* message) {
  report_.add(rule, kind, [&] { return inspection_.about(record, field, message); });
}

void ReaderRules::check_rare(const RawRecord& record) {
  using enum RecordType;
  const auto type = static_cast<u64>(record.type);
  if (is_compressed_record(record.type)) report_.traits |= trait::kCompressed;
  if (is_newer_record(record.type)) {
    add("reader.newer-record"_rule, type, record, "type", "this type is newer than perf 6.12");
  }
  if (metadata_.order == ByteOrder::big &&
      (record.type == read || record.type == ksymbol || record.type == bpf_event)) {
    add("reader.big-endian"_rule, type, record, "type", "this type of record is big-endian");
  }
  if (record.type == header_feature && record.body().size() >= sizeof(FeatureId)) {
    if (load<FeatureId>(record.body().data(), metadata_.order) > FeatureId::cpu_domain_info) {
      add("reader.newer-feature"_rule, 0, record, "feature", "this id is newer than perf 6.12");
    } else if (metadata_.order == ByteOrder::big) {
      add("reader.big-endian"_rule, type, record, "feature", "the feature's id is big-endian");
    }
  }
  if (record.bytes.size() > RecordHeader::kLargestRecord) {
    add("dialect.private"_rule, kDerailsPerf, record, "misc",
        "misc holds a part of this record's size, which only simpleperf knows");
  }
  if (record.type == RecordType{simpleperf::kEventIdType} && !added_ids_) {
    added_ids_ = inspection_.reader.place_of(record);
  }
  if (Record info;
      record.type == auxtrace_info && decode_record(record.bytes, info, metadata_.context())) {
    trace_described_ = true;
    if (const auto kind = trace_obstacle(std::get<AuxtraceInfo>(info.body))) {
      add("reader.trace"_rule, *kind, record, "trace_type", "no decoder takes this description");
    }
  } else if (record.type == auxtrace && !trace_described_) {
    add("reader.trace"_rule, type, record, "type", "no AUXTRACE_INFO says what this trace is");
  } else if (record.type == auxtrace && metadata_.layout == Layout::pipe) {
    add("reader.trace-in-pipe"_rule, 0, record, "type", "a pipe stream holds a hardware trace");
  }
}

void ReaderRules::check_byte_order() {
  const Container& container = inspection_.reader.container();
  if (metadata_.order == ByteOrder::big && metadata_.layout != Layout::pipe &&
      container.features.empty() && container.features_complete) {
    report_.add(container.about_header("reader.big-endian"_rule, "features[0]",
                                       "a big-endian file has no features", metadata_.order));
  }
}

// With several events, perf fails on a sample whose id is not in the attr table.
void ReaderRules::check_added_ids() {
  if (!added_ids_ || !metadata_.events.several()) return;
  for (const auto& [event, entry] :
       std::views::zip(metadata_.events, inspection_.reader.container().attrs)) {
    const auto count = static_cast<std::ptrdiff_t>(entry.ids ? entry.ids->size / sizeof(u64) : 0);
    const auto listed = event.ids | std::views::take(count) | std::ranges::to<std::set>();
    if (std::ranges::all_of(event.ids, [&](u64 id) { return listed.contains(id); })) continue;
    return report_.add({.rule = "dialect.private"_rule,
                        .message = "events get ids that only simpleperf's own records list",
                        .place = *added_ids_},
                       kDerailsPerf);
  }
}

void ReaderRules::note_traits() {
  const Container& container = inspection_.reader.container();
  const bool is_pipe = metadata_.layout == Layout::pipe;
  for (const auto& [trait, holds] : {
           std::pair(trait::kPipe, is_pipe),
           std::pair(trait::kDirectory, inspection_.reader.input().is_directory),
           std::pair(trait::kSeveralEvents, metadata_.events.several()),
           std::pair(trait::kNoDataSize, !is_pipe && container.header.data.size == 0),
           std::pair(trait::kDataCut, container.header.data.end() > container.file_size),
       }) {
    if (holds) report_.traits |= trait;
  }
}

void ReaderRules::finish() {
  check_byte_order();
  check_added_ids();
  note_traits();
}

}  // namespace perfref
