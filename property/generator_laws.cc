#include "property/generator_laws.h"

#include <format>

#include "perfref/check/check.h"
#include "perfref/format/record_decoder.h"
#include "perfref/text/assemble.h"
#include "perfref/text/diff.h"
#include "perfref/text/dump.h"
#include "property/field_lister.h"

namespace perfref::generator {
namespace {

std::vector<std::string> fields_of(Record record, const Context& context) {
  test::FieldLister lister(context);
  lister.field("type", record.type);
  lister.field("misc", record.misc);
  record.describe(lister);
  return lister.fields;
}

std::vector<std::string> fields_of(Feature feature, const Context& context) {
  test::FieldLister lister(context);
  if (!feature.empty) feature.describe_body(lister);
  return lister.fields;
}

void require_fields(const std::vector<std::string>& read, const std::vector<std::string>& given) {
  if (read == given) return;
  require(false, "decoding undoes encoding",
          std::format("read {}, and wrote {}", joined(read, " "), joined(given, " ")));
}

void require_item(Reader& reader, const RawRecord& raw, const Content::Item& item,
                  const Content& content) {
  const std::string place = to_string(reader.place_of(raw));
  const Context context = reader.metadata().context(raw);
  require(item.event == nullptr || (context.event && context.event->index == item.event->index),
          "a record keeps its event", place);
  RecordDecoder decoder(reader.metadata());
  const Record* record = decoder.decode(raw);
  require(record != nullptr, "a generated record decodes", place);
  require_fields(fields_of(*record, context),
                 fields_of(item.record, content.metadata.context(item.event)));
  Buffer payload;
  for (Bytes piece = reader.next_payload(); !piece.empty(); piece = reader.next_payload()) {
    append(payload, piece);
  }
  require(std::ranges::equal(payload, item.payload), "a record keeps its payload", place);
}

void require_metadata(const Metadata& read, const Content& content) {
  require(read.events.size() == content.metadata.events.size(), "every event is read");
  for (const Event& given : content.metadata.events) {
    const Event& event = read.events[given.index];
    require(event.attr == resized(given.attr, event.attr.size) &&
                event.attr.size >= given.attr.size && event.ids == given.ids,
            "an event keeps its attr and its ids");
  }
  for (const Feature& given : content.features) {
    // The writer fills in the index of traces, and a pipe has records in place of build ids.
    if (given.id == FeatureId::auxtrace) continue;
    if (given.id == FeatureId::build_id && read.layout == Layout::pipe) continue;
    Feature feature{.id = given.id};
    require(
        read.has(given.id) && decode_feature(read.features().at(given.id), feature, read.context()),
        "every feature is read", feature_name(given.id, Dialect::perf));
    require_fields(fields_of(feature, read.context()),
                   fields_of(given, content.metadata.context()));
  }
}

}  // namespace

void require(bool holds, std::string_view law, std::string_view detail) {
  if (!holds) throw Violation(std::format("it does not hold that {}: {}", law, printable(detail)));
}

std::string dumped(const Files& files) {
  Reader reader = must(Reader::open(input_of(files)));
  std::string text;
  must(dump(reader, {}, [&](std::string_view lines) { text += lines; }));
  return text;
}

// The output is never committed, so it leaves nothing behind.
Result<Files> assembled(std::string_view text) {
  std::optional<StagedOutput> staged;
  Path path;
  const auto open = [&](bool is_directory) -> StagedOutput& {
    staged.emplace(std::filesystem::temp_directory_path() / "perfref-assembled", is_directory);
    path = is_directory ? staged->main_file().parent_path() : staged->main_file();
    return *staged;
  };
  return assemble(*memory_source(as_bytes(text)), open).transform([&] {
    return read_files(path, kMiB).value_or(Files());
  });
}

bool is_legal(const Report::Entry& entry) {
  const Rule rule = entry.finding.rule;
  return entry.severity == Severity::note || rule == "attr.odd-size"_rule ||
         rule == "compressed.empty"_rule;
}

void require_valid(const Files& files) {
  const Report report = must(check(input_of(files)));
  for (const Report::Entry& entry : report.entries) {
    require(is_legal(entry), "a generated recording is valid", to_string(entry.finding));
  }
}

void require_content(const Files& files, const Content& content) {
  Reader reader = must(Reader::open(input_of(files)));
  size_t count = 0;
  while (const RawRecord* raw = reader.next()) {
    if (is_from_form(raw->type)) continue;
    require(count < content.items.size(), "only what was written is read");
    require_item(reader, *raw, content.items[count++], content);
  }
  must(reader.status());
  require(count == content.items.size(), "every record is read");
  require_metadata(reader.metadata(), content);
}

void require_same_meaning(const Files& first, const Files& second) {
  Reader one = must(Reader::open(input_of(first)));
  Reader other = must(Reader::open(input_of(second)));
  for (const Difference& found : must(diff(one, other))) {
    require(
        false, "two forms mean the same",
        std::format("{} {}: {} against {}", found.subject, found.field, found.first, found.second));
  }
  must(one.status());
  must(other.status());
}

Files require_round_trip(const Files& files) {
  const Result<Files> again = assembled(dumped(files));
  require(again.has_value(), "a dump assembles", again ? "" : to_string(again.error()));
  if (!again->empty()) require_same_meaning(files, *again);
  return *again;
}

}  // namespace perfref::generator
