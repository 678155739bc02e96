// Rules on the header, and on how the parts of a file lie together.

#include "perfref/check/inspection.h"

namespace perfref {
namespace {

struct NamedSection {
  std::string name;
  Section section;
};

std::vector<NamedSection> sections_of(const Container& container, const Metadata& metadata) {
  const FileHeader& header = container.header;
  std::vector<NamedSection> sections = {{"the header", {0, header.size}},
                                        {"the attr table", header.attrs},
                                        {"the data", header.data},
                                        {"the event types", header.event_types}};
  if (container.features_complete) {
    const u64 size = container.features.size() * FileHeader::kSectionSize;
    sections.push_back({"the feature table", {header.data.end(), size}});
  }
  for (size_t i = 0; i < container.attrs.size(); ++i) {
    // Ids that could not be read have a finding of their own.
    if (metadata.events[i].ids.empty() || !container.attrs[i].ids) continue;
    sections.push_back({formatted("the ids of attr {}", i), *container.attrs[i].ids});
  }
  for (const Container::FeatureEntry& entry : container.features) {
    sections.push_back({"feature " + feature_name(entry.id, metadata.dialect), entry.section});
  }
  std::erase_if(sections, [](const NamedSection& named) { return named.section.size == 0; });
  std::stable_sort(sections.begin(), sections.end(), [](const auto& a, const auto& b) {
    return a.section.offset < b.section.offset;
  });
  return sections;
}

void check_sections(const Container& container, const Metadata& metadata, Report& report) {
  const std::vector<NamedSection> sections = sections_of(container, metadata);
  const NamedSection* furthest = &sections.front();
  for (const NamedSection& next : std::span(sections).subspan(1)) {
    if (next.section.offset < furthest->section.end()) {
      report.add(
          {.rule = "section.overlap"_rule,
           .message = formatted("{} starts inside {}, which runs from {:#x} to {:#x}", next.name,
                                furthest->name, furthest->section.offset, furthest->section.end()),
           .place = {.offset = next.section.offset}});
    }
    if (next.section.end() > furthest->section.end()) furthest = &next;
  }
  const u64 end = furthest->section.end();
  if (container.features_complete && end < container.file_size) {
    report.add(
        {.rule = "file.trailing-bytes"_rule,
         .message = "nothing refers to the last " + counted(container.file_size - end, "byte"),
         .place = {.offset = end}});
  }
}

void check_header(const Container& container, const Metadata& metadata, Report& report) {
  const FileHeader& header = container.header;
  const auto about = [&](Rule rule, const char* field, std::string message) {
    return container.about_header(rule, field, std::move(message), metadata.order);
  };
  if (header.magic != kMagic) {
    // perf tells the byte order of such a file by the attr sizes of that time.
    const bool too_new = metadata.layout != Layout::pipe && header.attr_size > 120;
    report.add(about("header.old-form"_rule, "magic", "the magic number is that of version 1"),
               too_new ? 1 : 0);
  } else if (header.size == FileHeader::kSizeWithoutFeatures) {
    report.add(about("header.old-form"_rule, "size", "the header has no feature bitmap"));
  }
  if (metadata.layout == Layout::pipe) return;

  if (header.data.size == 0 && container.state == Container::State::finished) {
    report.add(about("header.no-records"_rule, "data.size", "the data section is empty"));
  }
  const FeatureSet features = header.features(metadata.order);
  if (metadata.order == ByteOrder::big && features.any() &&
      !features[static_cast<size_t>(FeatureId::hostname)]) {
    report.add(about("header.no-hostname"_rule, "features[0]",
                     "a big-endian file has features, but not HOSTNAME"));
  }
  for (size_t i = 0; i < container.attrs.size(); ++i) {
    const u64 expected = metadata.events[i].attr.wire_size() + FileHeader::kSectionSize;
    if (header.attr_size == expected) continue;
    const bool forgot_ids = header.attr_size + FileHeader::kSectionSize == expected;
    report.add(
        with_cause(with_values(about("attr.entry-size"_rule, "attr_size",
                                     formatted("attr_size disagrees with the size of attr {}", i)),
                               std::to_string(header.attr_size), std::to_string(expected)),
                   forgot_ids ? "It leaves out the 16 bytes that locate the attr's ids." : ""));
  }
}

void check_part_numbers(const std::vector<Input::Part>& parts, Report& report) {
  for (size_t number = 0; number < parts.size(); ++number) {
    const std::string expected = formatted("data.{}", number);
    if (parts[number].name == expected) continue;
    report.add({.rule = "directory.part-numbers"_rule,
                .message = "readers take this file, although there is no " + expected,
                .place = {.part = parts[number].name, .offset = 0},
                .cause = "Is that one lost, or is this no part of the recording?"});
    return;
  }
}

}  // namespace

void check_container(Inspection& inspection) {
  const Container& container = inspection.reader.container();
  const Metadata& metadata = inspection.metadata;
  check_header(container, metadata, inspection.report);
  if (metadata.layout != Layout::pipe && container.state == Container::State::finished) {
    check_sections(container, metadata, inspection.report);
  }
  const std::vector<Input::Part>& parts = inspection.reader.input().parts;
  if (!parts.empty() && metadata.layout != Layout::directory) {
    inspection.report.add({.rule = "directory.parts-ignored"_rule,
                           .message = "no reader opens this file, as DIR_FORMAT does not ask it to",
                           .place = {.part = parts.front().name, .offset = 0}});
    inspection.report.not_checked("the data.N files");
  }
  if (metadata.layout == Layout::directory) check_part_numbers(parts, inspection.report);
  if (!container.features_complete) inspection.report.not_checked("the features that are missing");
}

}  // namespace perfref
