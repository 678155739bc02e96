#include "perfref/text/record_line.h"

#include "perfref/text/overrides.h"

namespace perfref {
namespace {

// The one that the line names, or else the one that lists the line's id, or else the first.
const Event* event_of_line(JsonReader& line, const Metadata& metadata) {
  if (const std::optional<Json> named = line.take("event")) {
    const u64 index = line.integer("event", *named, sizeof(u32));
    if (index >= metadata.events.size()) {
      line.refuse("event", formatted("there is no event {}; they count from 0", index));
    }
    return &metadata.events[static_cast<size_t>(index)];
  }
  const Json* trailer = line.peek("sample_id");
  for (const char* key : {"identifier", "id"}) {
    const Json* id = line.peek(key);
    if (trailer != nullptr) id = trailer->contains(key) ? &trailer->at(key) : nullptr;
    if (id == nullptr) continue;
    if (const Event* event = metadata.events.find(line.integer(key, *id, sizeof(u64))))
      return event;
  }
  return metadata.events.first();
}

// So that what a line leaves out still makes a sound record.
Record with_defaults(RecordType type, const Context& context) {
  Record record{.type = type};
  if (type == RecordType::sample || type == RecordType::mmap || type == RecordType::mmap2) {
    record.misc = misc::kUser;
  }
  if (context.event == nullptr || context.event->ids.empty()) return record;
  const auto identify = [id = context.event->ids.front()](auto& fields) {
    fields.identifier = fields.id = fields.stream_id = id;
  };
  identify(record.sample_id);
  if (type == RecordType::sample) identify(record.body.emplace<Sample>());
  return record;
}

}  // namespace

Buffer encode_record_line(JsonReader& line, RecordType type, const Metadata& metadata) {
  Context context =
      metadata.context(is_kernel_record(type) ? event_of_line(line, metadata) : nullptr);
  context.dialect = metadata.dialect_of(type);
  if (type == RecordType::sample && context.event == nullptr && line.peek("data") == nullptr) {
    fail(kBadInput, "a sample needs an attr line before it, to give it a layout");
  }
  const std::optional<Json> set = line.take("set");
  Record record = with_defaults(type, context);
  line.context = context;
  line.field("misc", record.misc);
  record.describe(line);
  line.finish();

  Buffer bytes;
  must(encode_record(record, context, bytes));
  if (set) {
    apply_overrides(*set, bytes, context.order, [&](Trace& trace) {
      Buffer scratch;
      must(encode_record(record, context, scratch, &trace));
    });
  }
  return bytes;
}

}  // namespace perfref
