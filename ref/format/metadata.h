// What a reader must know to decode a recording's records. In a pipe, it grows as they arrive.
#pragma once

#include <map>

#include "perfref/format/header.h"
#include "perfref/format/record.h"

namespace perfref {

class Metadata {
 public:
  Layout layout = Layout::file;
  ByteOrder order = ByteOrder::native;
  Dialect dialect = Dialect::perf;
  EventTable events;

  // These three throw a Failure past a limit.
  void add_event(Attr attr, std::vector<u64> ids);
  void set_feature(FeatureId id, Buffer section);
  void learn(const RawRecord& record);  // Takes in the attr, feature, name or ids that it carries.

  [[nodiscard]] const std::map<FeatureId, Buffer>& features() const { return features_; }
  [[nodiscard]] bool has(FeatureId id) const { return features_.contains(id); }

  // Nothing, if the feature is absent or does not decode as a Body.
  template <class Body>
  [[nodiscard]] std::optional<Body> feature(FeatureId id) const {
    FeatureBody body = feature_body(id);
    Body* found = std::get_if<Body>(&body);
    return found != nullptr ? std::optional(std::move(*found)) : std::nullopt;
  }

  // The program that wrote the recording, with its version, as far as the features tell.
  [[nodiscard]] std::string producer() const;

  // The dialect that a record of this type is framed in: one of simpleperf's own gives it away.
  [[nodiscard]] Dialect dialect_of(RecordType type) const {
    const bool reveals = simpleperf::is_wide(static_cast<u32>(type)) && !has(FeatureId::version);
    return reveals ? Dialect::simpleperf : dialect;
  }

  // The rest concern kernel records, and read them without decoding.

  [[nodiscard]] std::optional<u64> id_of(const RawRecord& record) const {
    return events.empty() ? std::nullopt : word_of(record, *events.first(), &Event::Positions::id);
  }

  // Null if the id is unknown, or the trailer is no event's. With one event, ids are not consulted.
  [[nodiscard]] const Event* event_of(const RawRecord& record) const {
    if (!events.several()) return events.first();
    if (trailer_follows_body(record.type) && !end_of_trailer(record)) return nullptr;
    return event_with_id(id_of(record).value_or(0));
  }

  // The records that perf makes up have id 0, and a trailer of the first event's size.
  [[nodiscard]] const Event* event_with_id(u64 id) const {
    const Event* event = id == 0 ? events.first() : events.find(id);
    return event == nullptr && dialect == Dialect::simpleperf ? events.first() : event;
  }

  // Nothing, if the record takes no part in time order. perf's own records have time 0.
  [[nodiscard]] std::optional<u64> time_of(const RawRecord& record, const Event& event) const {
    const u64 time = word_of(record, event, &Event::Positions::time).value_or(0);
    return time == 0 || time == UINT64_MAX ? std::nullopt : std::optional(time);
  }

  [[nodiscard]] std::optional<u64> time_of(const RawRecord& record) const {
    const Event* event = context(record).event;
    return event != nullptr ? time_of(record, *event) : std::nullopt;
  }

  // Whether the record should have an event, and has none. Its trailer cannot be found then.
  [[nodiscard]] bool is_stray(const RawRecord& record, const Event* event) const {
    return event == nullptr && is_kernel_record(record.type) && !events.empty();
  }

  [[nodiscard]] Context context(const Event* event = nullptr) const {
    return {.order = order,
            .dialect = dialect,
            .event = event,
            .cpus_available = cpus_.available,
            .cpus_online = cpus_.online};
  }

  [[nodiscard]] Context context(const RawRecord& record) const {
    return context(is_kernel_record(record.type) ? event_of(record) : nullptr);
  }

 private:
  [[nodiscard]] std::optional<u64> word_of(const RawRecord& record, const Event& event,
                                           std::optional<size_t> Event::Positions::* word) const {
    const Bytes body = record.body();
    if (record.type == RecordType::sample) {
      const std::optional<size_t>& at = event.in_sample.*word;
      if (!at || *at + sizeof(u64) > body.size()) return std::nullopt;
      return load<u64>(&body[*at], order);
    }
    const std::optional<size_t>& back = event.in_trailer.*word;
    const size_t end = trailer_follows_body(record.type)
                           ? end_of_trailer(record).value_or(body.size())
                           : body.size();
    if (!back || *back > end) return std::nullopt;
    return load<u64>(&body[end - *back], order);
  }

  [[nodiscard]] std::optional<size_t> end_of_trailer(const RawRecord& record) const;
  [[nodiscard]] FeatureBody feature_body(FeatureId id) const;
  [[nodiscard]] bool is_repeated(const HeaderAttr& declared) const;
  void name_events();
  void share_branch_counters();

  std::map<FeatureId, Buffer> features_;
  NrCpus cpus_;
  std::vector<std::string> names_;  // Old pipes send them before the events.
};

}  // namespace perfref
