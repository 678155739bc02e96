#include "perfref/file/writer.h"

#include "perfref/file/container.h"
#include "perfref/file/feature_records.h"
#include "perfref/format/encoder.h"

namespace perfref {
namespace {

constexpr size_t kFlushAt = kMiB;

}  // namespace

std::string_view producer_version() { return "perfref " PERFREF_VERSION; }

Writer::Writer(Output output, WriterOptions options)
    : output_(std::move(output)),
      options_(std::move(options)),
      context_{.order = options_.order},
      compressor_(options_.compression, options_.order) {
  if (options_.first_magic) header_.magic = load<u64>(as_bytes(kFirstMagic).data(), options_.order);
  if (options_.layout == Layout::pipe) header_.size = FileHeader::kPipeSize;
  if (options_.layout == Layout::directory) {
    features_[FeatureId::dir_format] = encode(DirFormat(), context_);
  }
  if (const int level = options_.compression.level; level != 0) {
    features_[FeatureId::compressed] =
        encode(Compression{.level = static_cast<u32>(level)}, context_);
  }
}

Status Writer::guarded(size_t part, const std::function<void()>& work) {
  if (part >= parts_.size())
    return std::unexpected(Finding{kBadInput, formatted("there is no part {}", part)});
  Status& status = parts_[part].status;
  if (status) status = attempt(work);
  return status;
}

Status Writer::add_event(const Attr& attr, std::vector<u64> ids) {
  return guarded(0, [&] {
    const u32 needed = needed_size(attr);
    events_.push_back({needed > attr.wire_size() ? resized(attr, needed) : attr, std::move(ids)});
    if (!started_) return;
    if (options_.layout == Layout::pipe) {
      compress_pending(parts_[0]);
      must(encode_record({RecordType::header_attr, 0, events_.back()}, context_, parts_[0].ready));
    } else if (options_.attrs_after_data) {
      flush(parts_[0]);
      table_is_stale_ = true;
    } else {
      fail(kBadInput, "an event comes after the first record, but the attr table goes before them");
    }
  });
}

Status Writer::set_feature(FeatureId id, Buffer section) {
  return guarded(0, [&] {
    if (options_.layout != Layout::pipe && static_cast<u64>(id) >= FeatureSet().size()) {
      fail(kBadInput, "a file has room for features up to 255");
    }
    if (started_ && options_.layout == Layout::pipe) {
      compress_pending(parts_[0]);
      append_feature_records(id, section, context_, parts_[0].ready);
    }
    features_[id] = std::move(section);
  });
}

Result<size_t> Writer::add_part() {
  const size_t part = parts_.size();
  return guarded(0,
                 [&] {
                   if (options_.layout != Layout::directory)
                     fail(kBadInput, "only a directory has parts");
                   parts_.push_back({output_("data." + std::to_string(part - 1))});
                 })
      .transform([&] { return part; });
}

Status Writer::write(Bytes record, size_t part) {
  return guarded(part, [&] {
    Part& to = parts_[part];
    if (part == 0) start();
    if (options_.compression.level != 0 && record.size() >= RecordHeader::kSize &&
        is_kernel_record(read_header(record, options_.order).type)) {
      append(to.to_compress, record);
    } else {
      compress_pending(to);
      append(to.ready, record);
    }
    if (to.ready.size() + to.to_compress.size() >= kFlushAt) flush(to);
  });
}

Status Writer::write_through(Bytes bytes, size_t part) {
  return guarded(part, [&] {
    if (part == 0) start();
    flush(parts_[part]);
    publish(parts_[part], bytes);
  });
}

Status Writer::flush() {
  for (size_t part = 0; part < parts_.size(); ++part) {
    Status status = guarded(part, [&] {
      if (part == 0) start();
      flush(parts_[part]);
    });
    if (!status) return status;
  }
  return {};
}

Status Writer::seal() {
  return flush().and_then([&] {
    return guarded(0, [&] {
      if (options_.layout != Layout::directory) fail(kBadInput, "only a directory can be sealed");
      // The final table must have the same entries, since it replaces this one before the header
      // does.
      features_.try_emplace(FeatureId::version,
                            encode(StringFeature{std::string(producer_version())}, context_));
      write_features(unfinished_features());
    });
  });
}

Status Writer::finalize() {
  Status status = flush().and_then([&] {
    return guarded(0, [&] {
      // perf refuses a directory that has no data.N.
      if (options_.layout == Layout::directory && parts_.size() == 1) output_("data.0");
      if (options_.layout != Layout::pipe) write_features(features_);
    });
  });
  const Finding closed{.rule = kBadInput, .message = "the recording is already finalized"};
  for (Part& part : parts_) part.status = std::unexpected(status ? closed : status.error());
  return status;
}

u64 Writer::size() const {
  u64 total = 0;
  for (const Part& part : parts_) total += part.size;
  return total;
}

bool Writer::hides_attr_table() const {
  const auto is_tracepoint = [](const HeaderAttr& event) {
    return event.attr.type == EventType::tracepoint;
  };
  const auto fits = [&](const HeaderAttr& event) {
    return fits_in_record(encode(event, context_));
  };
  return options_.layout == Layout::file && options_.always_valid &&
         features_.contains(FeatureId::tracing_data) &&
         std::ranges::any_of(events_, is_tracepoint) && std::ranges::all_of(events_, fits);
}

// What a pipe starts with, or as much of it as an unfinished file needs.
Buffer Writer::early_records() {
  const bool is_pipe = options_.layout == Layout::pipe;
  const bool with_attrs = is_pipe || hides_attr_table();
  Buffer records;
  if (!is_pipe && !options_.always_valid) return records;
  for (const HeaderAttr& event : events_) {
    if (with_attrs) must(encode_record({RecordType::header_attr, 0, event}, context_, records));
  }
  for (const auto& [id, section] : is_pipe ? features_ : unfinished_features()) {
    if (is_pipe || travels_in_any_file(id, section) ||
        (with_attrs && id == FeatureId::tracing_data)) {
      append_feature_records(id, section, context_, records);
    }
  }
  return records;
}

// Everything before the first record goes out in one write.
void Writer::start() {
  if (std::exchange(started_, true)) return;
  Part& main = parts_[0];
  main.sink = output_("data");
  const Buffer records = early_records();
  Buffer tables;
  if (options_.layout != Layout::pipe) {
    if (options_.always_valid || !options_.attrs_after_data) tables = attr_table(header_.size);
    if (hides_attr_table()) header_.attrs.size = 0;
    if (!options_.event_types.empty()) {
      header_.event_types = {header_.size + tables.size(), options_.event_types.size()};
      append(tables, options_.event_types);
    }
    header_.data = {header_.size + tables.size(), records.size()};
    first_record_ = header_.data.end();
  }
  Buffer front = encode(header_, context_);
  append(front, tables);
  append(front, records);
  append_to(main, front);
}

void Writer::compress_pending(Part& part) {
  if (part.to_compress.empty()) return;
  compressor_.pack(part.to_compress, part.ready);
  part.to_compress.clear();
}

void Writer::flush(Part& part) {
  compress_pending(part);
  publish(part, part.ready);
  part.ready.clear();
}

void Writer::publish(Part& part, Bytes bytes) {
  if (bytes.empty()) return;
  const bool is_main = &part == &parts_.front();
  if (is_main && sealed_) fail(kBadInput, "the main file is sealed, and takes no more records");
  append_to(part, bytes);
  if (is_main && options_.layout != Layout::pipe && options_.always_valid && !table_is_stale_) {
    header_.data.size = part.size - header_.data.offset;
    write_header();
  }
}

void Writer::append_to(Part& part, Bytes bytes) {
  try {
    part.sink->write(part.size, bytes);
  } catch (const Failure&) {
    part.sink->truncate(part.size);
    throw;
  }
  part.size += bytes.size();
}

// The ids and then the table, for the given place in the file. The header is made to match.
Buffer Writer::attr_table(u64 offset) {
  u32 size = events_.empty() ? Attr::kPortableSize : 0;
  for (const HeaderAttr& event : events_) size = std::max(size, event.attr.wire_size());
  Buffer ids;
  Buffer table;
  for (HeaderAttr& event : events_) {
    append(table, encode(event.attr.wire_size() < size ? resized(event.attr, size) : event.attr,
                         context_));
    append(table, encode(Section{offset + ids.size(), event.ids.size() * sizeof(u64)}, context_));
    Encoder(ids, context_).items("ids", event.ids, kToEnd);
  }
  header_.attr_size = size + FileHeader::kSectionSize;
  header_.attrs = {offset + ids.size(), table.size()};
  attr_table_size_ = table.size();
  append(ids, table);
  return ids;
}

std::map<FeatureId, Buffer> Writer::unfinished_features() const {
  std::map<FeatureId, Buffer> features = features_;
  const std::string version = std::string(producer_version()) + std::string(kUnfinishedMark);
  features[FeatureId::version] = encode(StringFeature{version}, context_);
  return features;
}

// Nothing that the header on disk points to changes until the last two writes, which are small.
void Writer::write_features(const std::map<FeatureId, Buffer>& features) {
  Part& main = parts_[0];
  const bool again = std::exchange(sealed_, true);
  if (!again) header_.data = {first_record_, main.size - first_record_};
  const bool directory = options_.layout == Layout::directory;
  const u64 table_room =
      (directory ? FeatureSet().size() : features.size()) * FileHeader::kSectionSize;

  Buffer table;
  Buffer tail(again ? 0 : static_cast<size_t>(table_room));
  header_.bitmap = FileHeader().bitmap;
  for (const auto& [id, section] : features) {
    header_.add_feature(static_cast<size_t>(id));
    append(table, encode(Section{main.size + tail.size(), section.size()}, context_));
    append(tail, section);
  }
  if (options_.attrs_after_data) append(tail, attr_table(main.size + tail.size()));
  header_.attrs.size = attr_table_size_;
  append_to(main, tail);
  main.sink->write(header_.data.end(), table);
  write_header();
}

void Writer::write_header() { parts_[0].sink->write(0, encode(header_, context_)); }

}  // namespace perfref
