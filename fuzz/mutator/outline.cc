#include "fuzz/mutator/outline.h"

#include "perfref/file/reader.h"
#include "perfref/format/encoder.h"

namespace perfref::fuzz {
namespace {

constexpr u64 kSectionSize = FileHeader::kSectionSize;

void overwrite(Buffer& file, u64 offset, Bytes bytes) {
  std::ranges::copy(bytes, file.begin() + static_cast<std::ptrdiff_t>(offset));
}

}  // namespace

Outline::Outline(Bytes file) {
  Result<Reader> reader = Reader::open(Input{memory_source(file)});
  if (!reader) return;
  const Container& container = reader->container();
  order = reader->metadata().order;
  features = container.features;
  if (reader->metadata().layout != Layout::pipe) {
    for (const char* name : {"attrs.offset", "data.offset", "event_types.offset"}) {
      sections.push_back(container.about_header({}, name, {}, order).place.offset.value_or(0));
    }
  }
  for (const Container::AttrEntry& entry : container.attrs) {
    if (entry.ids) sections.push_back(entry.offset + container.header.attr_size - kSectionSize);
  }
  for (const Container::FeatureEntry& entry : features) sections.push_back(entry.offset);
  std::erase_if(sections, [&](u64 at) { return at + kSectionSize > file.size(); });

  // A few bytes of zstd can yield gigabytes.
  const u64 most_yield = 256 * kKiB + 64 * u64{file.size()};
  while (const RawRecord* record = reader->next()) {
    if (record->compressed && record->inner_offset > most_yield) break;
    if (record->compressed) continue;
    Section& range = records.emplace_back(Section{record->offset, record->bytes.size()});
    for (Bytes some; !(some = reader->next_payload()).empty();) range.size += some.size();
  }
}

Buffer Outline::without(Bytes file, Section range) const {
  Buffer rest(file.begin(), file.end());
  const auto moved = [&](u64 offset) {
    return offset - (std::clamp(offset, range.offset, range.end()) - range.offset);
  };
  for (const u64 at : sections) {
    Section section;
    decode(file.subspan(static_cast<size_t>(at)), section, {.order = order});
    section = {moved(section.offset), section.size - (section.end() - moved(section.end())) +
                                          (section.offset - moved(section.offset))};
    overwrite(rest, at, encode(section, {.order = order}));
  }
  const auto start = rest.begin() + static_cast<std::ptrdiff_t>(range.offset);
  rest.erase(start, start + static_cast<std::ptrdiff_t>(range.size));
  return rest;
}

Buffer Outline::without_feature(Bytes file, size_t index) const {
  const auto& [id, entry, body] = features.at(index);
  Buffer rest = body.offset > entry && body.end() <= file.size() ? without(file, body)
                                                                 : Buffer(file.begin(), file.end());
  if (entry + kSectionSize > rest.size()) return rest;
  rest = Outline(rest).without(rest, {entry, kSectionSize});
  FileHeader header;
  if (!decode(rest, header, {.order = order})) return rest;
  const auto bit = static_cast<size_t>(id);
  header.bitmap.at(bit / 64) &= ~(u64{1} << bit % 64);
  overwrite(rest, 0, encode(header, {.order = order}));
  return rest;
}

}  // namespace perfref::fuzz
