#include "perfref/text/meaning.h"

#include "perfref/file/feature_records.h"

namespace perfref {
namespace {

Attr full_size(const Attr& attr) {
  return resized(attr, std::max(Attr::kNewestSize, needed_size(attr)));
}

bool describes_layout(FeatureId id) {
  return id == FeatureId::dir_format || id == FeatureId::compressed || id == FeatureId::auxtrace;
}

// A pipe cannot hold an empty section, and a big-endian file needs a host name, if an empty one.
bool says_nothing(FeatureId id, Bytes section, const Metadata& metadata) {
  const auto host = id == FeatureId::hostname ? metadata.feature<StringFeature>(id) : std::nullopt;
  return (section.empty() && !is_flag(id)) || (host && host->value.value.empty());
}

}  // namespace

Meaning::Meaning(Reader& reader, bool time_order)
    : reader_(&reader), metadata_(&reader.metadata()), lines_(*metadata_) {
  if (time_order) sorted_.emplace(reader, TimeOrder::Options{.trust_rounds = false});
}

const RawRecord* Meaning::next() {
  while (const RawRecord* record = sorted_ ? sorted_->next() : reader_->next()) {
    if (!is_carrier(*record)) return record;
  }
  return nullptr;
}

bool Meaning::is_carrier(const RawRecord& record) {
  if (is_kernel_record(record.type)) return false;
  if (is_compressed_record(record.type) || record.type == RecordType::finished_round) return true;
  const RecordBody& body = lines_.record_or_opaque(record).body;
  if (const auto* id = std::get_if<BuildId>(&body)) add_build_id(*id, record.misc);
  const auto* update = std::get_if<EventUpdate>(&body);
  return record.type == RecordType::header_feature || std::holds_alternative<HeaderAttr>(body) ||
         std::holds_alternative<HeaderTracingData>(body) || std::holds_alternative<BuildId>(body) ||
         (update != nullptr && update->kind == EventUpdate::Kind::name);
}

std::string_view Meaning::line_of(const RawRecord& record) {
  Record& decoded = lines_.record_or_opaque(record);
  if (auto* sample = std::get_if<Sample>(&decoded.body)) {
    StackDump& stack = sample->stack_user;
    stack.data = at_most(stack.data, stack.dyn_size);
  }
  json_.clear();
  lines_.begin_line(json_, decoded);
  json_.end_line();
  return json_.text();
}

bool Meaning::reads_like(const RawRecord& record, const Meaning& other) const {
  const auto event_index = [&](const Metadata& metadata) {
    const Event* event = metadata.context(record).event;
    return event != nullptr ? std::optional(event->index) : std::nullopt;
  };
  return metadata_->order == other.metadata_->order &&
         event_index(*metadata_) == event_index(*other.metadata_);
}

std::string Meaning::take_line() {
  std::string line(json_.text());
  json_.clear();
  return line;
}

void Meaning::add_build_id(BuildId id, u16 misc) {
  if ((misc & misc::kBuildIdSize) == 0) id.build_id_size = kBuildIdRoom;
  json_.clear();
  json_.begin_line("build id", metadata_->context());
  json_.field("cpumode", static_cast<u16>(misc & misc::kCpuModeMask));
  id.describe(json_);
  json_.end_line();
  build_ids_["build id of " + quote(id.filename.value)].insert(take_line());
}

std::map<std::string, std::string> Meaning::facts() {
  const Context context = metadata_->context();
  std::map<std::string, std::string> facts;
  json_.clear();
  for (const Event& event : metadata_->events) {
    HeaderAttr declared{full_size(event.attr), event.ids};
    json_.begin_line("attr", context);
    declared.describe(json_);
    json_.text("name", event.name, 0, kToEnd);
    json_.end_line();
    facts[formatted("attr {}", event.index)] = take_line();
  }
  for (const auto& [id, section] : metadata_->features()) {
    if (describes_layout(id) || says_nothing(id, section, *metadata_)) continue;
    Feature feature = feature_or_opaque(id, section, context);
    if (const auto* ids = std::get_if<BuildIds>(&feature.body)) {
      for (const BuildIds::Entry& entry : ids->entries) add_build_id(entry.id, entry.misc);
    }
    if (id == FeatureId::build_id && !feature.opaque) continue;
    if (auto* described = std::get_if<EventDesc>(&feature.body)) {
      described->attr_size = 0;
      for (EventDesc::Entry& entry : described->events) entry.attr = full_size(entry.attr);
    }
    write_feature_line(json_, feature, context);
    facts["feature " + feature_name(id, context.dialect)] = take_line();
  }
  for (const auto& [title, lines] : build_ids_) {
    for (size_t number = 1; const std::string& line : lines) {
      facts[number == 1 ? title : formatted("{} ({})", title, number)] = line;
      ++number;
    }
  }
  return facts;
}

}  // namespace perfref
