#include "perfref/format/record_decoder.h"

namespace perfref {
namespace {

// What `perf record -g` samples, with or without -a or several events.
constexpr u64 kUsualFields = sample_bit("IDENTIFIER") | sample_bit("IP") | sample_bit("TID") |
                             sample_bit("TIME") | sample_bit("ADDR") | sample_bit("ID") |
                             sample_bit("CPU") | sample_bit("PERIOD") | sample_bit("CALLCHAIN");

// Nearly all records are samples. Told the byte order and the fields that may occur, the compiler
// turns the one description of a sample into a straight run of loads.
template <ByteOrder Order, u64 Fields>
[[gnu::flatten]] bool fill_sample(Bytes body, const Event& event, Record& record) {
  Decoder decoder(body, {.order = Order, .event = &event});
  std::get<Sample>(record.body).describe(decoder, event.attr.sample_type & Fields);
  decoder.padding("extra", record.extra, 8);
  return decoder.result().whole;
}

template <ByteOrder Order>
auto filler_for(u64 sample_type) {
  return (sample_type & ~kUsualFields) == 0 ? fill_sample<Order, kUsualFields>
                                            : fill_sample<Order, UINT64_MAX>;
}

}  // namespace

void RecordDecoder::prepare_for(const Event& event) {
  const Attr& attr = event.attr;
  const Shape shape{attr.sample_type, attr.read_format, attr.branch_sample_type,
                    event.branch_counters};
  if (std::exchange(shape_, shape) != shape) sample_.body = Sample();
  sample_event_ = &event;
  fill_sample_ = metadata_->order == ByteOrder::little
                     ? filler_for<ByteOrder::little>(attr.sample_type)
                     : filler_for<ByteOrder::big>(attr.sample_type);
}

Record* RecordDecoder::decode_other(const RawRecord& raw, const Event* event) {
  other_.body = Empty();  // Leaves no field of the last record.
  other_.sample_id = {};
  const Decoded decoded = decode_record(raw.bytes, other_, metadata_->context(event));
  terminated_ = decoded.terminated;
  return decoded ? &other_ : nullptr;
}

}  // namespace perfref
