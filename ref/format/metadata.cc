#include "perfref/format/metadata.h"

namespace perfref {

void Metadata::add_event(Attr attr, std::vector<u64> ids) {
  Event& event = events.add(make_event(std::move(attr), std::move(ids)));
  if (event.index < names_.size()) event.name = names_[event.index];
}

void Metadata::set_feature(FeatureId id, Buffer section) {
  if (dialect == Dialect::perf) {
    const auto number = static_cast<u64>(id);
    if (hiperf::is_signature(number, section, order)) dialect = Dialect::hiperf;
    if (simpleperf::is_signature(number, section, order) && !has(FeatureId::version)) {
      dialect = Dialect::simpleperf;
    }
  }
  features_[id] = std::move(section);
  if (id == FeatureId::nrcpus) cpus_ = feature<NrCpus>(id).value_or(NrCpus());
  if (id == FeatureId::event_desc) name_events();
  if (id == FeatureId::group_desc) share_branch_counters();
}

void Metadata::learn(const RawRecord& record) {
  dialect = dialect_of(record.type);
  if (record.type != RecordType::header_attr && record.type != RecordType::header_feature &&
      record.type != RecordType::event_update &&
      record.type != RecordType{simpleperf::kEventIdType}) {
    return;
  }
  Record decoded;
  const bool whole = decode_record(record.bytes, decoded, context()).whole;
  if (const auto* carried = std::get_if<Feature>(&decoded.body)) {
    // The end marker of an older perf has the id of a newer perf's feature, and no body.
    const bool marker =
        carried->empty && carried->id != FeatureId::branch_stack && carried->id != FeatureId::stat;
    if (marker || carried->id == FeatureId{} || carried->id >= FeatureId{FeatureSet().size()})
      return;
    const Bytes section = record.body().subspan(sizeof(FeatureId));
    set_feature(carried->id, Buffer(section.begin(), section.end()));
  }
  if (!whole) return;
  if (auto* declared = std::get_if<HeaderAttr>(&decoded.body)) {
    if (!is_repeated(*declared)) add_event(std::move(declared->attr), std::move(declared->ids));
  } else if (const auto* update = std::get_if<EventUpdate>(&decoded.body)) {
    const Event* event = events.several() ? event_with_id(update->id) : events.first();
    if (event != nullptr && update->kind == EventUpdate::Kind::name) {
      events[event->index].name = update->text.value;
    }
  } else if (const auto* added = std::get_if<simpleperf::EventIds>(&decoded.body)) {
    for (const auto& [event, id] : added->entries) {
      if (event < events.size()) events.add_id(events[static_cast<size_t>(event)], id);
    }
  }
}

std::string Metadata::producer() const {
  std::string name(dialect_name(dialect));
  if (const auto info = feature<simpleperf::MetaInfo>(FeatureId{simpleperf::kMetaInfoFeature})) {
    for (const auto& [key, value] : info->entries) {
      if (key.value == "simpleperf_version") return name + " " + value.value;
    }
  }
  const std::string version =
      feature<StringFeature>(FeatureId::version).value_or(StringFeature()).value.value;
  if (version.empty()) return dialect == Dialect::perf ? "unknown" : name;
  // perf gives just a number, and other producers put their name first.
  return version[0] >= '0' && version[0] <= '9' ? name + " " + version : version;
}

// The trailer's size depends on the event, which only the trailer names, so try each size. Nothing
// if there is room for a trailer, and yet no size gives an event whose trailer has that size.
std::optional<size_t> Metadata::end_of_trailer(const RawRecord& record) const {
  constexpr size_t kLargestTrailer = 48;
  const Bytes body = record.body();
  Record decoded;
  if (!decode_record(record.bytes, decoded, context())) return body.size();
  const size_t room = decoded.extra.value_or(Bytes()).size();
  const size_t start = body.size() - room;
  const std::optional<size_t> id_back = events.first()->in_trailer.id;
  const auto event_if = [&](size_t size) {
    if (!events.several() || !id_back || *id_back > size) return events.first();
    return event_with_id(load<u64>(&body[start + size - *id_back], order));
  };
  // The size is seldom overstated, and the start of a trailer can pass for a shorter one: the idle
  // task's pid and tid read as id 0.
  const Event* by_end = event_if(room);
  if (by_end != nullptr && by_end->trailer_size == room) return body.size();
  for (size_t size = 8; size <= std::min(kLargestTrailer, room); size += 8) {
    const Event* event = event_if(size);
    if (event != nullptr && event->trailer_size == size) return start + size;
  }
  const bool misfits = id_back && by_end != nullptr && by_end->trailer_size < room;
  return misfits ? std::nullopt : std::optional(body.size());
}

FeatureBody Metadata::feature_body(FeatureId id) const {
  const auto found = features_.find(id);
  Feature decoded{.id = id};
  if (found == features_.end() || !decode_feature(found->second, decoded, context())) return {};
  return std::move(decoded.body);
}

// A file that was made from a pipe may hold an event both in its table and in a record. A table
// pads all of its attrs to one size.
bool Metadata::is_repeated(const HeaderAttr& declared) const {
  if (layout == Layout::pipe) return false;
  const Event* known = declared.ids.empty() ? events.first() : events.find(declared.ids.front());
  if (known == nullptr || known->ids != declared.ids) return false;
  const auto shortest = [](const Attr& attr) { return resized(attr, needed_size(attr)); };
  return shortest(known->attr) == shortest(declared.attr);
}

void Metadata::name_events() {
  names_.clear();
  const EventDesc described = feature<EventDesc>(FeatureId::event_desc).value_or(EventDesc());
  for (const EventDesc::Entry& entry : described.events) {
    if (names_.size() < events.size()) events[names_.size()].name = entry.name.value;
    names_.push_back(entry.name.value);
  }
}

void Metadata::share_branch_counters() {
  const auto groups = feature<ListFeature<Group>>(FeatureId::group_desc);
  if (!groups) return;
  size_t end = 0;
  for (const Group& group : groups->entries) {
    if (group.leader < end || u64{group.leader} + group.members > events.size()) return;
    end = size_t{group.leader} + group.members;
  }
  for (const Group& group : groups->entries) {
    end = size_t{group.leader} + group.members;
    bool any = false;
    for (size_t i = group.leader; i < end; ++i) any |= events[i].branch_counters;
    for (size_t i = group.leader; i < end; ++i) events[i].branch_counters = any;
  }
}

}  // namespace perfref
