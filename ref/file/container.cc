#include "perfref/file/container.h"

#include "perfref/file/foreign.h"

namespace perfref {
namespace {

constexpr u64 kSectionSize = FileHeader::kSectionSize;

std::string describe(Section section) {
  return formatted("{} at {:#x}", counted(section.size, "byte"), section.offset);
}

bool overlap(Section a, Section b) {
  return a.size != 0 && b.size != 0 && a.offset < b.end() && b.offset < a.end();
}

class ContainerReader {
 public:
  ContainerReader(std::unique_ptr<Source>& source, Metadata& metadata, Listener& listener)
      : source_(source), metadata_(metadata), listener_(listener) {}

  Container read() {
    read_header();
    if (metadata_.layout == Layout::pipe) return std::move(container_);
    judge_sections();
    read_attr_table();
    if (container_.state == Container::State::finished) read_feature_table();
    if (holds(header_.event_types)) container_.event_types = load_section(header_.event_types);
    container_.features_complete &= container_.state == Container::State::finished;
    return std::move(container_);
  }

 private:
  void read_header() {
    Buffer& bytes = container_.header_bytes;
    bytes = source_->read(0, FileHeader::kPipeSize);
    const std::optional<ByteOrder> order = byte_order_of(bytes);
    if (!order) {
      append(bytes, source_->read(bytes.size(), kTellingBytes));
      fail(identify_foreign(bytes));
    }
    metadata_.order = *order;
    if (decode(bytes, header_, metadata_.context())) {
      metadata_.layout = Layout::pipe;
      return;
    }
    if (!source_->size()) source_ = spool(bytes, *source_);
    container_.file_size = source_->size().value_or(0);
    bytes = source_->read(0, FileHeader::kSize);
    header_ = {};
    const bool whole = decode(bytes, header_, metadata_.context()).whole;
    if (bytes.size() >= FileHeader::kPipeSize && header_.size != FileHeader::kSize &&
        header_.size != FileHeader::kSizeWithoutFeatures) {
      Finding fault = about("header.size"_rule, "size", "the header has an unknown size");
      fault.found = std::to_string(header_.size);
      fault.expected = "104, or 72 without features, or 16 for a pipe";
      const bool only_longer = header_.size > FileHeader::kSize && holds(header_.attrs) &&
                               header_.size <= std::min(header_.attrs.offset, header_.data.offset);
      if (!only_longer) fail(std::move(fault));
      listener_.on_fault(fault);
    }
    if (!whole) {
      fail({.rule = "header.cut"_rule,
            .message = formatted("the file ends {} into its header", counted(bytes.size(), "byte")),
            .place = {.offset = bytes.size()}});
    }
  }

  void judge_sections() {
    const Section attrs = header_.attrs;
    const Section data = header_.data;
    for (const auto& [name, section] : {std::pair("attrs", attrs), std::pair("data", data)}) {
      const bool unused = section.size == 0 && std::string_view(name) == "attrs";
      if (section.offset >= header_.size || unused) continue;
      fail(about(
          "header.overlap"_rule, name + std::string(".offset"),
          formatted("the {} section ({}) starts inside the header", name, describe(section))));
    }
    if (overlap(attrs, data)) {
      fail(about("header.overlap"_rule, "data.offset",
                 formatted("the data section ({}) overlaps the attr table ({})", describe(data),
                           describe(attrs))));
    }
    if (!holds(attrs)) {
      Finding fault = about("attr.table-outside"_rule, "attrs.offset",
                            formatted("the attr table ({}) is not within the file's {} bytes",
                                      describe(attrs), container_.file_size));
      fault.cause = "Was the file cut short? Without its attrs, no sample can be decoded.";
      fail(std::move(fault));
    }
    if (data.size == 0 && !is_empty_but_finished()) {
      container_.state = Container::State::unfinished;
    } else if (!holds(data)) {
      container_.state = Container::State::truncated;
    }
  }

  // perf leaves data.size at 0 until it exits, with a bitmap of the features that it means to add.
  bool is_empty_but_finished() {
    const u64 start = header_.data.offset;
    const u64 table_size = header_.features(metadata_.order).count() * kSectionSize;
    if (table_size == 0) return start == container_.file_size || header_.attrs.offset >= start;
    if (!holds({start, table_size})) return false;
    for (u64 at = start; at < start + table_size; at += kSectionSize) {
      const Section section = read_section(at);
      if (section.offset < start + table_size || !holds(section)) return false;
    }
    return true;
  }

  // perf counts entries by attr_size, but steps by each attr's own size, and simpleperf steps by
  // attr_size. Producers have got away with each of the disagreements that this allows.
  u64 entry_size() {
    const Section table = header_.attrs;
    Attr first;
    decode(source_->read(table.offset, Attr::kFirstSize), first, metadata_.context());
    const u64 own = first.wire_size();
    const u64 declared = header_.attr_size;
    if (declared < Attr::kFirstSize || declared > limits::kAttrBytes) {
      Finding fault = about("header.attr-size"_rule, "attr_size", "no attr has this size");
      fault.found = std::to_string(declared);
      fault.expected =
          formatted("{}: the first attr's {} bytes, and 16 for its ids", own + kSectionSize, own);
      fail(std::move(fault));
    }
    const u64 with_ids = own + kSectionSize;
    if (table.size % with_ids == 0 && table.size % declared != 0) return with_ids;
    if (table.size % declared != 0) {
      listener_.on_fault(about("attr.table-size"_rule, "attrs.size",
                               formatted("the attr table's {} bytes are not a whole number of "
                                         "entries of {}",
                                         table.size, declared)));
    }
    if (declared != own) return declared;
    // attr_size leaves the ids out. They may be there all the same, just past the counted bytes.
    const Section first_ids{table.offset + own, kSectionSize};
    if (overlap(first_ids, header_.data) || !holds(first_ids)) return declared;
    const Section ids = read_section(first_ids.offset);
    const bool plausible =
        holds(ids) && ids.size % sizeof(u64) == 0 && (ids.size == 0 || ids.offset >= header_.size);
    return plausible ? with_ids : declared;
  }

  void read_attr_table() {
    const Section table = header_.attrs;
    if (table.size == 0) return;
    const u64 step = entry_size();
    const u64 count = table.size / (table.size % header_.attr_size == 0 ? header_.attr_size : step);
    for (u64 i = 0; i < count; ++i) read_attr_entry(table.offset + i * step, step);
  }

  void read_attr_entry(u64 offset, u64 size) {
    const Buffer entry = source_->read(offset, static_cast<size_t>(size));
    const Place place{.offset = offset, .subject = formatted("attr {}", container_.attrs.size())};
    Attr attr;
    if (!decode(entry, attr, metadata_.context()) ||
        (attr.size != 0 && attr.size < Attr::kFirstSize)) {
      fail({.rule = "attr.size"_rule,
            .message = "the attr's own size is impossible",
            .place = place,
            .field = "size",
            .found = std::to_string(attr.size),
            .expected = formatted("from 64 to {}, by the header's attr_size", size - kSectionSize),
            .excerpt = Excerpt(entry, offset, sizeof attr.type, sizeof attr.size)});
    }
    std::optional<Section> ids;
    if (attr.wire_size() + kSectionSize <= size) ids = read_section(offset + size - kSectionSize);
    container_.attrs.push_back({offset, ids});
    std::vector<u64> listed = ids ? read_ids(*ids, place) : std::vector<u64>();
    Status added = attempt([&] { metadata_.add_event(std::move(attr), std::move(listed)); });
    if (added) return;
    added.error().place = place;
    fail(std::move(added.error()));
  }

  std::vector<u64> read_ids(Section section, const Place& place) {
    const auto fault = [&](Rule rule, std::string_view what) {
      listener_.on_fault({.rule = rule,
                          .message = formatted("its ids ({}) {}", describe(section), what),
                          .place = place,
                          .field = "ids"});
      return std::vector<u64>();
    };
    if (!holds(section)) return fault("id.outside"_rule, "are not within the file");
    if (section.size % sizeof(u64) != 0) return fault("id.section-size"_rule, "are not whole u64");
    if (section.size / sizeof(u64) > limits::kIds) {
      return fault("limit.exceeded"_rule, formatted("number more than {}", limits::kIds));
    }
    const Buffer bytes = load_section(section);
    const Words words(bytes, metadata_.order);
    std::vector<u64> ids(words.size());
    for (size_t i = 0; i < ids.size(); ++i) ids[i] = words[i];
    return ids;
  }

  void read_feature_table() {
    const FeatureSet present = header_.features(metadata_.order);
    const Section table{header_.data.end(), present.count() * kSectionSize};
    if (!holds(table)) {
      container_.state = Container::State::truncated;
      return;
    }
    std::vector<Container::FeatureEntry> outside;
    u64 at = table.offset;
    for (size_t id = 0; id < present.size(); ++id) {
      if (!present[id]) continue;
      const Container::FeatureEntry entry{FeatureId{id}, at, read_section(at)};
      (entry.section.end() <= container_.file_size ? container_.features : outside)
          .push_back(entry);
      at += kSectionSize;
    }
    if (!outside.empty()) explain_outside(outside, table);
    for (const auto& entry : container_.features) {
      metadata_.set_feature(entry.id, load_section(entry.section));
    }
  }

  // Many entries may be bad for one reason: the file was cut, or the table is somewhere else.
  void explain_outside(const std::vector<Container::FeatureEntry>& outside, Section table) {
    container_.features_complete = false;
    const auto follows_table = [&](const Container::FeatureEntry& entry) {
      return entry.section.offset >= table.end() &&
             entry.section.end() - table.end() <= limits::kFeatureBytes;
    };
    const auto precedes_cut = [&](const Container::FeatureEntry& entry) {
      return entry.section.offset <= outside.front().section.offset || entry.section.size == 0;
    };
    // A table that is sought one byte early is as orderly, but all its offsets are 256 times too
    // far.
    constexpr u64 kWidestGap = 64 * kKiB;
    const bool starts_nearby = !container_.features.empty() ||
                               outside.front().section.offset <= container_.file_size + kWidestGap;
    if (starts_nearby && std::all_of(outside.begin(), outside.end(), follows_table) &&
        std::all_of(container_.features.begin(), container_.features.end(), precedes_cut)) {
      container_.state = Container::State::truncated;
      return;
    }
    const Container::FeatureEntry& first = outside.front();
    Finding fault{.rule = "feature.outside"_rule,
                  .message = formatted("its section ({}) is not within the file's {} bytes",
                                       describe(first.section), container_.file_size),
                  .place = {.offset = first.offset,
                            .subject = "feature " + feature_name(first.id, metadata_.dialect)},
                  .excerpt = Excerpt(source_->read(first.offset, kSectionSize), first.offset, 0,
                                     kSectionSize)};
    // A table that is sought in the wrong place also has entries of zeros, or that point at the
    // data.
    const auto is_astray = [&](const Container::FeatureEntry& entry) {
      return entry.section.end() == 0 || overlap(entry.section, header_.data);
    };
    const size_t entries = outside.size() + container_.features.size();
    const size_t bad =
        outside.size() + static_cast<size_t>(std::ranges::count_if(container_.features, is_astray));
    if (bad > 1 && 2 * bad >= entries) {
      fault.rule = "feature.table"_rule;
      fault.place.subject.clear();
      fault.message =
          formatted("{} of the feature table's {} entries point to no feature", bad, entries);
      fault.cause = "The table must start exactly where the data ends: is data.size right?";
      container_.features.clear();
    }
    listener_.on_fault(fault);
  }

  [[nodiscard]] bool holds(Section section) const {
    return section.size == 0 || section.end() <= container_.file_size;
  }

  Section read_section(u64 offset) {
    Section section;
    decode(source_->read(offset, kSectionSize), section, metadata_.context());
    return section;
  }

  // Sections may overlap, so a small file could otherwise be loaded thousands of times over.
  Buffer load_section(Section section) {
    loaded_ += section.size;
    if (loaded_ > std::min(limits::kFeatureBytes, 2 * container_.file_size)) {
      fail({.rule = "limit.exceeded"_rule,
            .message = formatted("ids and features add up to more than {} bytes, or to more "
                                 "than twice the file",
                                 limits::kFeatureBytes),
            .place = {.offset = section.offset}});
    }
    return source_->read(section.offset, static_cast<size_t>(section.size));
  }

  [[nodiscard]] Finding about(Rule rule, const std::string& field, std::string message) const {
    return container_.about_header(rule, field, std::move(message), metadata_.order);
  }

  std::unique_ptr<Source>& source_;
  Metadata& metadata_;
  Listener& listener_;
  Container container_;
  FileHeader& header_ = container_.header;
  u64 loaded_ = 0;
};

}  // namespace

std::optional<ByteOrder> byte_order_of(Bytes start) {
  if (start.size() < sizeof kMagic) return std::nullopt;
  for (const ByteOrder order : {ByteOrder::little, ByteOrder::big}) {
    if (load<u64>(start.data(), order) == kMagic) return order;
  }
  if (!as_text(start).starts_with(kFirstMagic)) return std::nullopt;
  // The header's size is small, so its first byte tells the order.
  return start.size() > sizeof kMagic && start[sizeof kMagic] == 0 ? ByteOrder::big
                                                                   : ByteOrder::little;
}

Finding Container::about_header(Rule rule, const std::string& field, std::string message,
                                ByteOrder order) const {
  Trace trace(field);
  FileHeader scratch;
  decode(header_bytes, scratch, {.order = order}, &trace);
  const FieldSpan span = trace.found.value_or(FieldSpan());
  return {.rule = rule,
          .message = std::move(message),
          .place = {.offset = span.position, .subject = "header"},
          .field = field,
          .excerpt = Excerpt(header_bytes, 0, span.position, span.size)};
}

Container read_container(std::unique_ptr<Source>& source, Metadata& metadata, Listener& listener) {
  return ContainerReader(source, metadata, listener).read();
}

}  // namespace perfref
