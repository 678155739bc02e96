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
[[gnu::flatten]] bool fill_sample(Bytes body, const Event& event, bool skims, Record& record) {
  Decoder decoder(body, {.order = Order, .event = &event, .skims = skims});
  std::get<Sample>(record.body).describe(decoder, event.attr.sample_type & Fields);
  decoder.padding("extra", record.extra, 8);
  return decoder.result().whole;
}

template <ByteOrder Order>
auto filler_for(u64 sample_type) {
  return (sample_type & ~kUsualFields) == 0 ? fill_sample<Order, kUsualFields>
                                            : fill_sample<Order, UINT64_MAX>;
}

[[gnu::noinline]] void make_blank(Record& record, RecordType type, const Context& context) {
  record = {.type = type};
  record.select_body(context);
}

// The same goes for the records of tasks, which fill the recording of a build.
template <class Body>
[[gnu::flatten]] Decoded fill_as(const RawRecord& raw, ByteOrder order, const Event& event,
                                 bool skims, Record& record) {
  Decoder decoder(raw.body(), {.order = order, .misc = raw.misc, .event = &event, .skims = skims});
  record.misc = raw.misc;
  record.describe_around(decoder, [&] { std::get<Body>(record.body).describe(decoder); });
  return decoder.result();
}

Decoded fill(const RawRecord& raw, const Metadata& metadata, const Event* event, bool skims,
             Record& record) {
  if (event != nullptr) {
    if (raw.type == RecordType::mmap2)
      return fill_as<Mmap2>(raw, metadata.order, *event, skims, record);
    if (raw.type == RecordType::comm)
      return fill_as<Comm>(raw, metadata.order, *event, skims, record);
    if (raw.type == RecordType::fork || raw.type == RecordType::exit) {
      return fill_as<TaskChange>(raw, metadata.order, *event, skims, record);
    }
  }
  return decode_record(raw.bytes, record, metadata.context(event));
}

}  // namespace

// Samples have slots of their own, so no other record takes that of `sample_`.
inline Record& RecordDecoder::blank_or_alike(RecordType type, u16 misc, const Event& event) {
  const Attr& attr = event.attr;
  const Shape shape{type,
                    misc,
                    event.branch_counters,
                    event.trailer_size != 0,
                    attr.sample_type,
                    attr.read_format,
                    attr.branch_sample_type};
  auto& [last_shape, record] = type == RecordType::sample
                                   ? samples_[attr.sample_type % kSlots]
                                   : others_[static_cast<size_t>(type) % kSlots];
  if (last_shape != shape) [[unlikely]] {
    last_shape = shape;
    make_blank(record, type, metadata_->context(&event));
  }
  return record;
}

void RecordDecoder::prepare_for(const Event& event) {
  sample_event_ = &event;
  sample_ = &blank_or_alike(RecordType::sample, 0, event);
  fill_sample_ = metadata_->order == ByteOrder::little
                     ? filler_for<ByteOrder::little>(event.attr.sample_type)
                     : filler_for<ByteOrder::big>(event.attr.sample_type);
}

Record* RecordDecoder::decode_other(const RawRecord& raw, const Event* event) {
  Record& record =
      event != nullptr ? blank_or_alike(raw.type, raw.misc, *event) : without_event_ = {};
  const Decoded decoded = fill(raw, *metadata_, event, skims_, record);
  terminated_ = decoded.terminated;
  return decoded ? &record : nullptr;
}

}  // namespace perfref
