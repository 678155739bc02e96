#include "perfref/check/reader_rules.h"

#include <fmt/core.h>

namespace perfref {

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
  if (record.type == callchain_deferred ||
      (record.type >= bpf_metadata && record.type <= schedstat_domain)) {
    add("reader.newer-record"_rule, type, record, "type", "this type is newer than perf 6.12");
  }
  if (record.type == header_feature && record.body().size() >= sizeof(FeatureId) &&
      load<FeatureId>(record.body().data(), metadata_.order) > FeatureId::cpu_domain_info) {
    add("reader.newer-feature"_rule, 0, record, "feature", "this id is newer than perf 6.12");
  }
  trace_described_ |= record.type == auxtrace_info;
  if (record.type == auxtrace && !trace_described_) {
    add("reader.trace"_rule, type, record, "type", "no AUXTRACE_INFO says what this trace is");
  }
}

void ReaderRules::check_features() {
  if (metadata_.dialect == Dialect::perf) return;
  Context as_perf = metadata_.context();
  as_perf.dialect = Dialect::perf;
  for (const auto& [id, section] : metadata_.features()) {
    if (Feature feature{.id = id}; decode_feature(section, feature, as_perf)) continue;
    report_.add({.rule = "reader.dialect-feature"_rule,
                 .message = fmt::format("{} gives this feature another layout than perf's",
                                        dialect_name(metadata_.dialect)),
                 .place = inspection_.site_of(id).place},
                static_cast<u64>(id));
  }
}

void ReaderRules::note_traits() {
  const Container& container = inspection_.reader.container();
  const bool is_pipe = metadata_.layout == Layout::pipe;
  for (const auto& [trait, holds] : {
           std::pair(trait::kPipe, is_pipe),
           std::pair(trait::kDirectory, !inspection_.reader.input().parts.empty()),
           std::pair(trait::kBigEndian, metadata_.order == ByteOrder::big),
           std::pair(trait::kSeveralEvents, metadata_.events.several()),
           std::pair(trait::kNoDataSize, !is_pipe && container.header.data.size == 0),
           std::pair(trait::kDataCut, container.header.data.end() > container.file_size),
       }) {
    if (holds) report_.traits |= trait;
  }
}

void ReaderRules::finish() {
  check_features();
  note_traits();
}

}  // namespace perfref
