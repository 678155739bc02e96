#include "perfref/rewrite/repair_sieve.h"

#include "perfref/check/causes.h"
#include "perfref/file/feature_records.h"
#include "perfref/rewrite/repair_salvage.h"

namespace perfref {
namespace {

constexpr RecordType kSplit{simpleperf::kSplitType};
constexpr RecordType kSplitEnd{simpleperf::kSplitEndType};
constexpr const char* kIncomplete = "of a split record that is incomplete";

}  // namespace

void Sieve::add_record(const RawRecord& record) {
  passes_payload_ = false;
  if (!is_kernel_record(record.type) && is_settled(record)) return;
  if (const char* fault = fault_in(record)) return drop(record, fault);
  const bool is_piece = record.type == kSplit || record.type == kSplitEnd;
  if (is_piece && metadata_.dialect_of(record.type) == Dialect::simpleperf) {
    return add_split_piece(record);
  }
  pass(record);
}

void Sieve::add_payload(Bytes piece) {
  if (passes_payload_) feed_.add_payload(piece);
}

// True for the records that only carry something which the output has in another way.
bool Sieve::is_settled(const RawRecord& record) {
  using enum RecordType;
  if (is_compressed_record(record.type)) {
    if (record.compressed) drop(record, "inside another");
  } else if (record.type == header_attr) {
    if (decoder_.decode(record) == nullptr) drop(record, "with fields that do not fit");
  } else if (record.type == header_feature) {
    const bool is_marker = record.body().size() == sizeof(FeatureId);
    if (!is_marker && !carried_feature(record, metadata_.order))
      drop(record, "of no possible feature");
  } else {
    return record.type == header_tracing_data && metadata_.dialect != Dialect::simpleperf;
  }
  return true;
}

// Null if the validator would find no error.
const char* Sieve::fault_in(const RawRecord& record) {
  const Dialect dialect = metadata_.dialect_of(record.type);
  if (is_impossible(record.type) ||
      read_header(record.bytes, metadata_.order).full_size(dialect) != record.bytes.size()) {
    return "with an impossible header";
  }
  Context context = metadata_.context(record);
  context.dialect = dialect;
  if (simpleperf::is_wide(static_cast<u32>(record.type))) {
    simpleperf::EventIds added;
    const bool adds_ids =
        dialect == Dialect::simpleperf && record.type == RecordType{simpleperf::kEventIdType};
    const bool is_faulty =
        adds_ids && (!decode(record.body(), added, context) || adds_shared_id(added));
    return is_faulty ? "with ids that cannot be added" : nullptr;
  }
  if (is_kernel_record(record.type) && context.event == nullptr) {
    const bool needs_none = metadata_.events.empty() && record.type != RecordType::read;
    if (!needs_none) return "of no known event";
    return decoder_.decode(record, nullptr) != nullptr ? nullptr : "with fields that do not fit";
  }
  const Record* decoded = decoder_.decode(record, context.event);
  if (decoded == nullptr || !decoder_.terminated()) return "with fields that do not fit";
  const Bytes extra = decoded->extra.value_or(Bytes());
  if (!is_explained(record, extra, metadata_) && are_whole_records(extra, context)) {
    return "with other records inside";
  }
  const auto* sample = std::get_if<Sample>(&decoded->body);
  if (sample != nullptr && sample->stack_user.dyn_size > sample->stack_user.data.size()) {
    return "with more stack claimed than dumped";
  }
  return nullptr;
}

bool Sieve::adds_shared_id(const simpleperf::EventIds& added) const {
  std::map<u64, u64> owners;
  return std::ranges::any_of(added.entries, [&](const simpleperf::EventIds::Entry& entry) {
    const Event* known = metadata_.events.find(entry.id);
    const u64 owner = known != nullptr ? known->index : entry.event;
    return entry.id != 0 && owners.try_emplace(entry.id, owner).first->second != entry.event;
  });
}

void Sieve::add_split_piece(const RawRecord& record) {
  if (pieces_.empty()) first_piece_ = record;
  pieces_.emplace_back(record.bytes.begin(), record.bytes.end());
  if (record.type == kSplit) {
    pieces_size_ += record.body().size();
    if (pieces_size_ > limits::kWideRecordBytes) finish();
    return;
  }
  Buffer header;
  for (const Buffer& piece : pieces_) {
    append(header,
           at_most(Bytes(piece).subspan(RecordHeader::kSize), RecordHeader::kSize - header.size()));
  }
  if (pieces_size_ >= RecordHeader::kSize &&
      read_header(header, metadata_.order).full_size(Dialect::simpleperf) == pieces_size_) {
    for (const Buffer& piece : std::exchange(pieces_, {})) {
      pass(framed(piece, metadata_.order, record.part));
    }
  }
  finish();
}

void Sieve::finish() {
  drop(first_piece_, kIncomplete, pieces_.size());
  pieces_.clear();
  pieces_size_ = 0;
}

void Sieve::pass(const RawRecord& record) {
  if (!is_kernel_record(record.type)) {
    metadata_.learn(record);
    passes_payload_ = record.type == RecordType::auxtrace;
    if (record_kinds(metadata_.dialect).by_id(record.type) == nullptr) {
      ledger_.count(Effect::remains, 1, "record",
                    "of an unknown type, which convert --for takes out", place_in(input_, record));
    }
  }
  feed_.add_record(record);
}

void Sieve::drop(const RawRecord& record, const char* why, u64 count) {
  const std::string noun = record.type == RecordType::sample
                               ? "sample"
                               : record_name(record.type, metadata_.dialect) + " record";
  ledger_.count(Effect::dropped, count, noun, why, place_in(input_, record));
}

}  // namespace perfref
