#include "perfref/text/dump.h"

#include "perfref/file/time_order.h"
#include "perfref/text/lines.h"

namespace perfref {
namespace {

using Print = std::function<void(std::string_view)>;

class Dumper {
 public:
  Dumper(Reader& reader, const DumpOptions& options, const Print& print)
      : reader_(reader),
        metadata_(reader.metadata()),
        options_(options),
        print_(print),
        filtered_(!options.types.empty() || options.records || options.time || options.time_order),
        lines_(metadata_),
        dialect_(metadata_.dialect) {}

  Status run() {
    write_header();
    std::optional<TimeOrder> sorted;
    if (options_.time_order) sorted.emplace(reader_);
    while (const RawRecord* record = sorted ? sorted->next() : reader_.next()) {
      if (!sorted && options_.records && record->number > options_.records->last) break;
      if (!filtered_) write_parts(record->part);
      if (!filtered_ || is_wanted(*record)) write_record(*record);
    }
    if (!filtered_ && metadata_.layout == Layout::directory)
      write_parts(reader_.input().parts.size());
    print_(json_.text());
    return sorted ? sorted->status() : reader_.status();
  }

 private:
  void write_header() {
    const Container& container = reader_.container();
    const Context context = metadata_.context();
    json_.begin_line("header", context);
    json_.number("version", kTextFormatVersion);
    json_.word("layout", layout_name(metadata_.layout));
    json_.word("endian", order_name(metadata_.order));
    json_.word("dialect", dialect_name(dialect_));
    json_.mark("first_magic", container.header.magic != kMagic);
    json_.mark("attrs_after_data", container.header.attrs.offset > container.header.data.offset);
    if (!container.event_types.empty()) json_.bytes("event_types", container.event_types);
    json_.end_line();
    for (const Event& event : metadata_.events) {
      write_attr_line(json_, {event.attr, event.ids}, context);
      drain();
    }
    for (const auto& [id, section] : metadata_.features()) {
      Feature feature = feature_or_opaque(id, section, context);
      write_feature_line(json_, feature, context);
      drain();
    }
  }

  void write_parts(size_t up_to) {
    for (; part_ < up_to; ++part_) {
      json_.begin_line("part", metadata_.context());
      json_.end_line();
      chunk_starts_.clear();
    }
  }

  [[nodiscard]] bool is_wanted(const RawRecord& record) const {
    if (options_.types.empty() ? is_compressed_record(record.type)
                               : !options_.types.contains(record.type)) {
      return false;
    }
    if (options_.records && !options_.records->holds(record.number)) return false;
    const auto time = options_.time ? metadata_.time_of(record) : std::nullopt;
    return !time || options_.time->holds(*time);
  }

  void write_record(const RawRecord& raw) {
    if (is_compressed_record(raw.type) && !raw.compressed) {
      json_.begin_line(record_name(raw.type, metadata_.dialect), metadata_.context());
      if (!filtered_) chunk_starts_.push_back(raw.inner_offset);
    } else {
      Record& record = lines_.record_or_opaque(raw);
      lines_.begin_line(json_, record);
      if (raw.compressed && !filtered_) write_compression(raw);
    }
    if (metadata_.dialect != dialect_) {
      dialect_ = metadata_.dialect;
      json_.word("dialect", dialect_name(dialect_));
    }
    if (options_.offsets) write_place(raw);
    json_.end_line();
    drain();
    if (raw.type == RecordType::auxtrace || raw.type == RecordType::header_tracing_data) {
      write_payload();
    }
  }

  void write_compression(const RawRecord& raw) {
    json_.mark("compressed", true);
    std::vector<u64> pieces;
    u64 start = raw.inner_offset;
    for (const u64 cut : chunk_starts_) {
      if (cut > raw.inner_offset) pieces.push_back(cut - std::exchange(start, cut));
    }
    if (!pieces.empty()) json_.numbers("split", pieces);
    chunk_starts_.clear();
  }

  void write_place(const RawRecord& raw) {
    json_.number("record", raw.number);
    json_.number("offset", raw.offset);
    if (raw.compressed) json_.number("inner_offset", raw.inner_offset);
  }

  void write_payload() {
    for (Bytes piece = reader_.next_payload(); !piece.empty(); piece = reader_.next_payload()) {
      json_.begin_line("bytes", metadata_.context());
      json_.bytes("data", piece);
      json_.end_line();
      drain();
    }
  }

  void drain() {
    if (json_.text().size() < 256 * kKiB) return;
    print_(json_.text());
    json_.clear();
  }

  Reader& reader_;
  const Metadata& metadata_;
  const DumpOptions& options_;
  const Print& print_;
  bool filtered_;
  JsonWriter json_;
  RecordLines lines_;
  Dialect dialect_;
  size_t part_ = 0;
  std::vector<u64> chunk_starts_;  // Of the compressed records since the last record inside one.
};

}  // namespace

Status dump(Reader& reader, const DumpOptions& options, const Print& print) {
  return attempt([&] { must(Dumper(reader, options, print).run()); });
}

}  // namespace perfref
