#include "perfref/record/tally.h"

#include "perfref/format/record.h"

namespace perfref {

void Tally::count(Bytes records, const Event& any_event) {
  bytes += records.size();
  while (!records.empty()) {
    const RecordHeader header = read_header(records, ByteOrder::native);
    if (header.size < RecordHeader::kSize || header.size > records.size()) {
      fail(kSystemError, "the kernel left a malformed record in a ring");
    }
    const Bytes body = records.first(header.size).subspan(RecordHeader::kSize);
    if (header.type == RecordType::sample) {
      const u64 time = load<u64>(&body[*any_event.in_sample.time], ByteOrder::native);
      add({.samples = 1, .first_time = time, .last_time = time});
    } else if (header.type == RecordType::throttle) {
      ++throttlings;
    } else if (Lost loss; header.type == RecordType::lost && decode(body, loss, {})) {
      lost += loss.lost;
    }
    records = records.subspan(header.size);
  }
}

void Tally::add(const Tally& other) {
  samples += other.samples;
  lost += other.lost;
  throttlings += other.throttlings;
  first_time = std::min(first_time, other.first_time);
  last_time = std::max(last_time, other.last_time);
  bytes += other.bytes;
  stored_bytes += other.stored_bytes;
}

}  // namespace perfref
