#include "perfref/format/record_decoder.h"

namespace perfref {
namespace {

// Nearly all records are samples. With the byte order a constant and everything inlined, the one
// description of a sample compiles to a straight run of loads.
template <ByteOrder Order>
[[gnu::flatten]] bool fill_sample(Bytes body, const Event& event, Sample& sample,
                                  std::optional<Bytes>& extra) {
  Decoder decoder(body, {.order = Order, .event = &event});
  sample.describe(decoder);
  decoder.padding("extra", extra, 8);
  return decoder.result().whole;
}

}  // namespace

Record* RecordDecoder::decode(const RawRecord& raw, const Event* event) {
  if (raw.type == RecordType::sample && event != nullptr) return decode_sample(raw, *event);
  other_.body = Empty();  // Leaves no field of the last record.
  other_.sample_id = {};
  const Decoded decoded = decode_record(raw.bytes, other_, metadata_->context(event));
  terminated_ = decoded.terminated;
  return decoded ? &other_ : nullptr;
}

Record* RecordDecoder::decode_sample(const RawRecord& raw, const Event& event) {
  auto& sample = std::get<Sample>(sample_.body);
  const Shape shape{event.attr.sample_type, event.attr.read_format, event.attr.branch_sample_type,
                    event.branch_counters};
  if (shape != shape_) {
    shape_ = shape;
    sample = {};
  }
  sample_.misc = raw.misc;
  terminated_ = true;
  const bool whole = metadata_->order == ByteOrder::little
                         ? fill_sample<ByteOrder::little>(raw.body(), event, sample, sample_.extra)
                         : fill_sample<ByteOrder::big>(raw.body(), event, sample, sample_.extra);
  return whole ? &sample_ : nullptr;
}

}  // namespace perfref
