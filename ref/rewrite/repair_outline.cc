#include "perfref/rewrite/repair_outline.h"

#include "perfref/file/foreign.h"
#include "perfref/format/encoder.h"
#include "perfref/rewrite/repair_features.h"
#include "perfref/rewrite/repair_scanner.h"

namespace perfref {
namespace {

constexpr auto kOrders = std::to_array({ByteOrder::little, ByteOrder::big});

struct Start {
  u64 offset = 0;
  ByteOrder order = ByteOrder::little;
};

// A header is known by its magic number, or else by its size.
Start find_header(Source& main) {
  const Buffer front = main.read(0, kMiB);
  const auto find_magic = [&](ByteOrder order) {
    return as_text(front).find(as_text(encode(NumberFeature<u64>{kMagic}, {.order = order})));
  };
  for (const ByteOrder order : kOrders) {
    Cursor cursor(front, order);
    cursor.take(sizeof kMagic);
    const u64 size = cursor.read<u64>();
    const bool is_size = size == FileHeader::kSize || size == FileHeader::kPipeSize ||
                         size == FileHeader::kSizeWithoutFeatures;
    if (is_size || find_magic(order) == 0) return {0, order};
  }
  Finding foreign = identify_foreign(at_most(front, kTellingBytes));
  for (const ByteOrder order : kOrders) {
    const size_t at = find_magic(order);
    if (at != std::string_view::npos && foreign.rule != "file.wrapped"_rule) return {at, order};
  }
  fail(std::move(foreign));
}

class OutlineMender {
 public:
  OutlineMender(Source& main, Ledger& ledger)
      : start_(find_header(main)),
        file_(view_of(main, start_.offset)),
        file_size_(*file_->size()),
        ledger_(ledger) {
    outline_.order = blank_.order = start_.order;
  }

  Outline mend() {
    ledger_.count(Effect::dropped, start_.offset, "byte", "before the header", {.offset = 0});
    read_header();
    u64 first = FileHeader::kPipeSize;
    u64 end = file_size_;
    if (header_.size == FileHeader::kPipeSize) {
      outline_.layout = Layout::pipe;
    } else {
      read_attrs();
      first = data_start();
      end = data_end(first);
    }
    outline_.data = {start_.offset + first, end - std::min(first, end)};
    return std::move(outline_);
  }

 private:
  void note_field(const std::string& field) {
    ledger_.note(Effect::rebuilt, field + ", which contradicted the rest of the file");
  }

  [[nodiscard]] bool has_record_at(u64 offset) const {
    return opens_known_record(file_->read(offset, RecordHeader::kSize), blank_);
  }

  void read_header() {
    const Buffer bytes = file_->read(0, FileHeader::kSize);
    decode(bytes, header_, blank_.context());
    if (header_.magic != kMagic && !as_text(bytes).starts_with(kFirstMagic)) {
      header_.magic = kMagic;
      note_field("the magic number");
    }
    if (header_.size != FileHeader::kSize && header_.size != FileHeader::kPipeSize &&
        header_.size != FileHeader::kSizeWithoutFeatures) {
      const bool is_pipe = has_record_at(FileHeader::kPipeSize);
      header_.size = is_pipe ? FileHeader::kPipeSize : FileHeader::kSize;
      note_field("the header's size");
    }
    header_.bitmap.resize(FileHeader().bitmap.size());
  }

  struct Table {
    Outline outline;
    size_t sound = 0;  // The entries whose sizes agree, and whose ids are in the file.
  };

  // Shows the one reader the file with another header, which leads it to the attrs alone.
  [[nodiscard]] Table read_table(FileHeader header, Patches patches = {}) const {
    header.data = {header.size, 0};
    header.bitmap = FileHeader().bitmap;
    if (header.event_types.size % FileHeader::kEventTypeSize != 0) header.event_types = {};
    patches[0] = encode(header, blank_.context());
    std::unique_ptr<Source> view = view_of(*file_, 0, std::move(patches));
    Metadata metadata;
    Listener deaf;
    const Result<Container> container =
        attempt([&] { return read_container(view, metadata, deaf); });
    if (!container) return {};
    Table table{outline_of(metadata, *container)};
    for (const Event& event : metadata.events) {
      const std::optional<Section> ids = container->attrs[event.index].ids;
      const bool has_ids = ids && ids->size == event.ids.size() * sizeof(u64);
      table.sound +=
          has_ids && event.attr.size + FileHeader::kSectionSize == header.attr_size ? 1 : 0;
    }
    return table;
  }

  // Takes the reading with the most events, if all of them are sound.
  void read_attrs() {
    const FileHeader declared = header_;
    Table best = read_table(declared);
    const auto consider = [&](const char* field, u64 entry_size, Section attrs, Patches patches) {
      FileHeader header = declared;
      header.attr_size = entry_size;
      header.attrs = attrs;
      Table table = read_table(header, std::move(patches));
      if (table.sound <= best.sound || table.sound < table.outline.events.size()) return;
      best = std::move(table);
      header_ = header;
      note_field(field);
    };
    const auto [offset, size] = declared.attrs;
    Attr first;
    decode(file_->read(offset, Attr::kFirstSize), first, blank_.context());
    consider("attr_size", first.size + FileHeader::kSectionSize, declared.attrs, {});
    consider("an attr's size", declared.attr_size, declared.attrs, own_sizes());
    // Producers end the table where the data starts, or else where the file ends.
    for (const u64 end : {declared.data.offset, file_size_}) {
      if (end > offset) consider("attrs.size", declared.attr_size, {offset, end - offset}, {});
      if (end > size) consider("attrs.offset", declared.attr_size, {end - size, size}, {});
    }
    outline_.events = std::move(best.outline.events);
    outline_.container = std::move(best.outline.container);
  }

  [[nodiscard]] Patches own_sizes() const {
    constexpr u64 kMostPatched = 256;
    const u64 step =
        std::clamp<u64>(header_.attr_size, FileHeader::kSectionSize, limits::kAttrBytes);
    const NumberFeature<u32> size{static_cast<u32>(step - FileHeader::kSectionSize)};
    const u64 table = std::min(header_.attrs.offset, file_size_);
    Patches patches;
    for (u64 i = 0; i < std::min(header_.attrs.size / step, kMostPatched); ++i) {
      patches[table + i * step + sizeof(Attr::type)] = encode(size, blank_.context());
    }
    return patches;
  }

  // Records directly after the table or the header belong to the data, whatever data.offset says.
  u64 data_start() {
    const u64 declared = header_.data.offset;
    for (const u64 start : {header_.attrs.end(), header_.size}) {
      if (!has_record_at(start)) continue;
      if (!has_record_at(declared) && start != declared) note_field("data.offset");
      return start;
    }
    return std::max(declared, header_.size);
  }

  u64 data_end(u64 start) {
    const u64 declared = header_.data.end();
    FeatureTable table = find_features(*file_, header_, start_.order, start, ledger_);
    outline_.features = std::move(table.features);
    if (table.offset && header_.data.size != 0 && *table.offset != declared) {
      note_field("the end of the data");
    }
    if (table.offset) return *table.offset;
    if (header_.data.size != 0 && declared > file_size_) {
      ledger_.count(Effect::dropped, declared - file_size_, "byte",
                    "of data that the header promises, past the end of the file",
                    {.offset = start_.offset + file_size_});
    }
    // The ids and the attrs may follow the data.
    u64 end = file_size_;
    for (const Container::AttrEntry& entry : outline_.container.attrs) {
      const Section ids = entry.ids.value_or(Section());
      if (entry.offset > start)
        end = std::min({end, entry.offset, ids.offset > start ? ids.offset : end});
    }
    return end;
  }

  Start start_;
  std::unique_ptr<Source> file_;
  u64 file_size_;
  Ledger& ledger_;
  Metadata blank_;  // Has only the byte order.
  FileHeader header_;
  Outline outline_;
};

}  // namespace

void Outline::describe_to(Metadata& metadata) const {
  metadata.layout = layout;
  metadata.order = order;
  for (const HeaderAttr& event : events) metadata.add_event(event.attr, event.ids);
  for (const auto& [id, section] : features) metadata.set_feature(id, section);
}

Outline outline_of(const Metadata& metadata, const Container& container) {
  Outline outline{metadata.layout, metadata.order, container, {}, metadata.features()};
  for (const Event& event : metadata.events) outline.events.push_back({event.attr, event.ids});
  return outline;
}

Outline mended_outline(const Input& input, Ledger& ledger) {
  Outline outline = OutlineMender(*input.main, ledger).mend();
  if (!input.parts.empty()) outline.layout = Layout::directory;
  return outline;
}

}  // namespace perfref
