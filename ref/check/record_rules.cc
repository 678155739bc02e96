#include "perfref/check/record_rules.h"

#include "perfref/check/causes.h"

namespace perfref {
namespace {

bool may_be_unaligned(RecordType type) {
  return type == RecordType::header_tracing_data || type == RecordType::header_feature ||
         type == RecordType::compressed;
}

bool is_about_a_task(RecordType type) {
  using enum RecordType;
  return type == mmap || type == mmap2 || type == comm || type == fork || type == exit;
}

bool is_private(const RawRecord& record) {
  return simpleperf::is_wide(static_cast<u32>(record.type));
}

u64 kind_of(const RawRecord& record) { return static_cast<u64>(record.type); }

Rule rule_for_unknown(RecordType type) {
  return is_impossible(type) ? "record.impossible-type"_rule : "record.unknown-type"_rule;
}

}  // namespace

RecordRules::RecordRules(Inspection& inspection)
    : inspection_(inspection),
      metadata_(inspection.metadata),
      report_(inspection.report),
      decoder_(metadata_, RecordDecoder::Bulk::skipped),
      meaning_(inspection),
      readers_(inspection) {}

void RecordRules::add(Rule rule, const RawRecord& record, auto make) {
  report_.add(rule, kind_of(record), make);
}

// Samples and the records of tasks take one straight path. What is rare is marked noinline.
[[gnu::flatten]] bool RecordRules::check(const RawRecord& record) {
  if (record.type == RecordType::sample) [[likely]] {
    ++report_.samples;
  } else if (!is_about_a_task(record.type)) {
    return check_unusual(record);
  }
  suspect_.reset();
  ++report_.records;
  check_fields(record, metadata_.event_of(record));
  return true;
}

bool RecordRules::check_unusual(const RawRecord& record) {
  if (record_kinds(metadata_.dialect).by_id(record.type) == nullptr) {
    return check_unknown_type(record);
  }
  suspect_.reset();
  ++report_.records;
  if (inspection_.reader.container().attrs.size() + inspection_.attr_sites.size() <
      metadata_.events.size()) {
    Site& site = inspection_.attr_sites.emplace_back(inspection_.site_of(record));
    site.start += RecordHeader::kSize;
  }
  readers_.check(record);
  if (is_compressed_record(record.type)) {
    check_wrapper(record);
  } else if (record.type == RecordType::header_feature &&
             record.body().size() >= sizeof(FeatureId)) {
    check_feature_record(record);
  } else {
    if (is_private(record)) check_split(record);
    check_fields(record, metadata_.context(record).event);
  }
  return true;
}

// A strange type may be a private record, unless it follows a misfit. A run of them is settled by
// how it ends: at a known record, or at one that has no size.
bool RecordRules::check_unknown_type(const RawRecord& record) {
  constexpr size_t kLongestRun = 1024;
  const Rule rule = rule_for_unknown(record.type);
  if (is_impossible(record.type) && suspect_ &&
      (record.type == RecordType{} || suspect_->rule != rule_for_unknown(suspect_->record.type))) {
    report_framing_lost();
    return false;
  }
  ++report_.records;
  add(rule, record, [&] {
    return inspection_.about(record, "type", formatted("type {} is unknown", kind_of(record)));
  });
  report_.not_checked("the content of unknown records");
  if (!is_impossible(record.type) && ends_in_samples(record.body(), metadata_.context())) {
    add("record.swallowed"_rule, record, [&] {
      return with_cause(
          inspection_.about(record, "size", "this record of an unknown type ends in whole samples"),
          "Were bytes added or lost before it, so that these are no header?");
    });
  }
  if (suspect_ && suspect_->is_garbage() && suspect_->followers.size() < kLongestRun) {
    suspect_->followers.push_back(record.type);
  } else {
    suspect(rule, record);
  }
  return true;
}

inline void RecordRules::check_fields(const RawRecord& record, const Event* event) {
  if (event == nullptr && is_kernel_record(record.type)) [[unlikely]]
    return report_no_event(record);
  const Record* decoded = decoder_.decode(record, event);
  if (decoded == nullptr || !decoder_.terminated()) [[unlikely]]
    return report_overrun(record, event);
  if (decoded->extra && !check_leftover(record, event, *decoded)) [[unlikely]]
    return;
  if (record.bytes.size() % 8 != 0 && !may_be_unaligned(record.type)) [[unlikely]] {
    report_unaligned(record);
  }
  meaning_.check(record, *decoded, event);
}

void RecordRules::report_unaligned(const RawRecord& record) {
  add("record.unaligned"_rule, record, [&] {
    return with_values(inspection_.about(record, "size", "the record's size is not aligned"),
                       std::to_string(record.bytes.size()), "a multiple of 8");
  });
}

void RecordRules::report_no_event(const RawRecord& record) {
  report_.not_checked("the content of records whose event is not known");
  if (metadata_.events.empty()) {
    if (record.type != RecordType::sample && record.type != RecordType::read) {
      // Whatever its trailer is, its own fields must fit.
      if (decoder_.decode(record, nullptr) == nullptr) report_overrun(record, nullptr);
      return;
    }
    report_.add("attr.none"_rule, 0,
                [&] { return inspection_.about(record, "", "no attr has been declared"); });
    return;
  }
  report_.add("id.unknown"_rule, 0, [&] {
    const bool first = metadata_.events.first()->attr.samples(sample_bit("IDENTIFIER"));
    const std::string field = std::string(record.type == RecordType::sample ? "" : "sample_id.") +
                              (first ? "identifier" : "id");
    const u64 id = metadata_.id_of(record).value_or(0);
    if (metadata_.event_with_id(id) != nullptr) {
      return inspection_.about(record, field, "what follows the body is the trailer of no event");
    }
    return with_cause(inspection_.about(record, field, formatted("no event lists id {}", id)),
                      metadata_.events.find(byte_swapped(id)) != nullptr
                          ? "It is a known id in the other byte order."
                          : "");
  });
  // A trailer is found from the record's end, so a wrong size gives a wrong id.
  if (record.type != RecordType::sample) {
    suspect("id.unknown"_rule, record);
    suspect_->kind = 0;
  }
}

void RecordRules::report_overrun(const RawRecord& record, const Event* event) {
  const bool overran = decoder_.decode(record, event) == nullptr;
  Rule rule = record.type == RecordType::sample ? "sample.overrun"_rule : "record.overrun"_rule;
  if (!overran) rule = "text.unterminated"_rule;
  if (is_private(record) && record.type != RecordType{simpleperf::kEventIdType}) {
    rule = "dialect.malformed"_rule;
  }
  add(rule, record, [&] {
    Trace trace;
    Record scratch;
    decode_record(record.bytes, scratch, metadata_.context(event), &trace);
    const FieldSpan span = overran ? trace.overrun->field : *trace.unterminated;
    return with_cause(about_span(inspection_.site_of(record), record.bytes, span,
                                 overran ? trace.overrun->message : span.path + " has no NUL"),
                      guess_misfit(record, metadata_.context(event)));
  });
  suspect(rule, record);
}

// False if the fields may be in the wrong places, so that their values mean nothing.
bool RecordRules::check_leftover(const RawRecord& record, const Event* event,
                                 const Record& decoded) {
  const Bytes extra = *decoded.extra;
  const bool is_sample = record.type == RecordType::sample;
  if (is_explained(record, extra, metadata_)) return true;

  const Context context = metadata_.context(event);
  Rule rule = is_sample ? "sample.leftover"_rule : "record.leftover"_rule;
  if (are_whole_records(extra, context)) rule = "record.swallowed"_rule;
  add(rule, record, [&] {
    const std::string message =
        formatted("the record is {} longer than its {} implies", counted(extra.size(), "byte"),
                  is_sample ? "attr" : "layout");
    return with_cause(with_values(inspection_.about(record, "extra", message),
                                  std::to_string(record.bytes.size()),
                                  std::to_string(record.bytes.size() - extra.size())),
                      rule == "record.swallowed"_rule ? "Those bytes are whole records."
                                                      : guess_misfit(record, context));
  });
  suspect(rule, record);
  if (is_sample) meaning_.check_stack(record, std::get<Sample>(decoded.body).stack_user);
  return !is_sample;
}

void RecordRules::check_wrapper(const RawRecord& record) {
  wrapper_ = inspection_.reader.place_of(record);
  if (!mmap_len_) {
    const auto compression = metadata_.feature<Compression>(FeatureId::compressed);
    if (compression) mmap_len_ = compression->mmap_len;
  }
  if (!metadata_.has(FeatureId::compressed) && inspection_.reader.container().features_complete) {
    add("compressed.no-feature"_rule, record, [&] {
      return inspection_.about(record, "type",
                               "perf cannot read this without the COMPRESSED feature");
    });
  }
  if (record.type != RecordType::compressed2) return;
  add("compressed.newer-type"_rule, record,
      [&] { return inspection_.about(record, "type", "perf 6.1 and 6.12 cannot read type 83"); });
  if (record.bytes.size() % 8 != 0) report_unaligned(record);
}

void RecordRules::on_chunk(const ChunkSummary& chunk) {
  const auto add_about_wrapper = [&](Rule rule, std::string message) {
    report_.add({.rule = rule, .message = std::move(message), .place = wrapper_});
  };
  if (chunk.yield == 0) {
    add_about_wrapper("compressed.empty"_rule,
                      "the record decompresses to nothing, so perf cannot read this sound file");
  }
  if (mmap_len_ && chunk.yield > *mmap_len_) {
    add_about_wrapper("compressed.overlong"_rule,
                      formatted("the record decompresses to {} bytes, and perf has room for "
                                "mmap_len, which is {}",
                                chunk.yield, *mmap_len_));
  }
  if (chunk.several_frames) {
    add_about_wrapper("compressed.several-frames"_rule,
                      "the record holds data of several frames, which perf 6.1 and 6.12 garble");
  }
}

// Its body is checked with the other features, once all that it depends on is known.
void RecordRules::check_feature_record(const RawRecord& record) {
  const auto id = load<FeatureId>(record.body().data(), metadata_.order);
  const bool is_marker = record.body().size() == sizeof id && id >= FeatureId::cpu_domain_info;
  const bool impossible = id == FeatureId{} || static_cast<u64>(id) >= FeatureSet().size();
  if (impossible || (is_marker && metadata_.layout != Layout::pipe)) {
    report_.add("feature.record-id"_rule, static_cast<u64>(id), [&] {
      return inspection_.about(record, "feature",
                               impossible
                                   ? formatted("no feature has id {}", static_cast<u64>(id))
                                   : "a file holds a pipe's end marker, which other perfs fail on");
    });
  } else if (!is_marker) {
    Site site = inspection_.site_of(record);
    site.start += RecordHeader::kSize + sizeof id;
    inspection_.feature_sites[id] = std::move(site);
  }
  if (id == FeatureId::compressed) mmap_len_.reset();
}

void RecordRules::check_split(const RawRecord& record) {
  report_.add("dialect.private"_rule, 1, [&] {
    return inspection_.about(record, "type", "the recording has records of simpleperf's own");
  });
  if (record.type == RecordType{simpleperf::kSplitType}) {
    if (!split_) split_ = inspection_.reader.place_of(record);
    append(split_header_, at_most(record.body(), RecordHeader::kSize - split_header_.size()));
    split_size_ += record.body().size();
  } else if (record.type == RecordType{simpleperf::kSplitEndType}) {
    const u64 declared =
        split_header_.size() < RecordHeader::kSize
            ? RecordHeader::kSize
            : read_header(split_header_, metadata_.order).full_size(metadata_.dialect);
    if (declared != split_size_) {
      report_.add({.rule = "record.split"_rule,
                   .message = "the pieces do not add up to the record that they hold",
                   .place = split_.value_or(inspection_.reader.place_of(record)),
                   .found = std::to_string(split_size_),
                   .expected = std::to_string(declared)});
    }
    split_.reset();
    split_header_.clear();
    split_size_ = 0;
  }
}

void RecordRules::suspect(Rule rule, const RawRecord& record) {
  suspect_ = {rule, kind_of(record), record, record.bytes.size()};
}

void RecordRules::report_framing_lost() {
  report_.retract(suspect_->rule, suspect_->kind);
  for (const RecordType type : suspect_->followers) {
    report_.retract(rule_for_unknown(type), static_cast<u64>(type));
  }
  report_.add({
      .rule = "record.framing-lost"_rule,
      .message = suspect_->is_garbage()
                     ? "these bytes are not a record, and no record follows them"
                     : formatted("the record's size of {} suits neither its fields nor what "
                                 "follows it",
                                 suspect_->size),
      .place = inspection_.reader.place_of(suspect_->record),
      .field = suspect_->is_garbage() ? "type" : "size",
      .cause = suspect_->is_garbage()
                   ? "Is the size of the record before wrong, or a payload's size, or data.offset?"
                   : "",
  });
  report_.not_checked("the records after the framing is lost");
  suspect_.reset();
  framing_lost_ = true;
}

void RecordRules::on_fault(const Finding& fault) {
  const bool ends_framing = fault.rule == "record.size"_rule ||
                            fault.rule == "record.past-section"_rule ||
                            fault.rule == "stream.cut"_rule;
  if (ends_framing && suspect_ &&
      (fault.rule == "record.size"_rule || suspect_->rule != "record.unknown-type"_rule)) {
    return report_framing_lost();
  }
  if (fault.rule == "record.size"_rule || fault.rule == "record.past-section"_rule) {
    report_.not_checked("the records after the framing is lost");
  } else if (fault.rule == "compressed.corrupt"_rule || fault.rule == "compressed.checksum"_rule ||
             fault.rule == "compressed.not-zstd"_rule) {
    report_.not_checked("the compressed records up to the next frame");
  }
  report_.add(fault);
}

void RecordRules::finish() {
  if (split_ && !framing_lost_ && inspection_.reader.status()) {
    report_.add(
        {.rule = "record.split"_rule, .message = "the split record has no end", .place = *split_});
  }
  meaning_.finish();
  readers_.finish();
}

}  // namespace perfref
