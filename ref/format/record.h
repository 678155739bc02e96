// A decoded record of any type.
#pragma once

#include "perfref/format/feature.h"
#include "perfref/format/raw_record.h"

namespace perfref {

// clang-format off
using RecordBody = std::variant<
    Empty, Opaque, Sample, Mmap, Mmap2, Lost, LostSamples, Comm, TaskId, TaskChange, Throttle, Read,
    Aux, Namespaces, Ksymbol, BpfEvent, Cgroup, TextPoke, AuxOutputHwId, CallchainDeferred,
    HeaderAttr, HeaderEventType, HeaderTracingData, BuildId, IdIndex, AuxtraceInfo, Auxtrace,
    AuxtraceError, ThreadMap, CpuMap, StatConfig, Stat, StatRound, EventUpdate, TimeConv, Feature,
    Compressed2, BpfMetadata, SchedstatCpu, SchedstatDomain,
    simpleperf::KernelSymbols, simpleperf::Dso, simpleperf::Symbol, simpleperf::EventIds,
    simpleperf::Callchain, simpleperf::Timed, simpleperf::InlineTracingData>;
// clang-format on

using RecordKind = Kind<RecordType, RecordBody>;
Kinds<RecordKind> record_kinds(Dialect dialect);

// Such as "SAMPLE", or the number of an unknown type.
std::string record_name(RecordType type, Dialect dialect);

struct Record {
  RecordType type{};
  u16 misc = 0;
  RecordBody body;
  SampleId sample_id;
  std::optional<Bytes> extra;  // What follows the fields, unless it is just padding to 8.
  bool opaque = false;         // Set it to keep all after the header as bytes, whatever the type.

  [[nodiscard]] bool has_trailer(const Context& context) const {
    return is_kernel_record(type) && type != RecordType::sample && !opaque &&
           context.event != nullptr && context.event->trailer_size != 0;
  }

  // Everything after the header.
  void describe(auto& io) {
    io.context.misc = misc;
    io.deduced("opaque", opaque, [&](const Cursor&) { return opaque; });
    select_body(io.context);
    describe_around(io, [&] { std::visit([&](auto& layout) { layout.describe(io); }, body); });
  }

  void describe_around(auto& io, auto describe_body) {
    const bool trailer = has_trailer(io.context);
    const bool trailer_is_last = trailer && !trailer_follows_body(type);
    if (trailer_is_last) io.hold_back(io.context.event->trailer_size);
    describe_body();
    if (trailer && !trailer_is_last) io.group("sample_id", sample_id);
    io.padding("extra", extra, type == RecordType::compressed ? 1 : 8);
    if (trailer_is_last) io.group("sample_id", sample_id);
  }

  // Unknown types are Opaque, and so are those whose layout needs an event that is not known.
  void select_body(const Context& context);
};

[[gnu::flatten]] inline RecordHeader read_header(Bytes bytes, ByteOrder order) {
  RecordHeader header;
  decode(bytes.first<RecordHeader::kSize>(), header, {.order = order});
  return header;
}

// For bytes that are exactly one record.
inline RawRecord framed(Bytes bytes, ByteOrder order, size_t part = 0) {
  const RecordHeader header = read_header(bytes, order);
  return {.type = header.type, .misc = header.misc, .bytes = bytes, .part = part};
}

// A Record may be reused from one call to the next, which saves allocations.
Decoded decode_record(Bytes bytes, Record& record, const Context& context, Trace* trace = nullptr);

// Appends to `out`, or leaves it as it was. The body must be the type's own, or Empty for zeros.
Status encode_record(Record record, const Context& context, Buffer& out, Trace* trace = nullptr);

// How many bytes follow the record outside its size. Only two types have any.
u64 payload_size(const RawRecord& record, const Context& context);

}  // namespace perfref
