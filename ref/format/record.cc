#include "perfref/format/record.h"

#include "perfref/format/encoder.h"

namespace perfref {
namespace {

constexpr auto kRecords = std::to_array<RecordKind>({
    {RecordType::mmap, "MMAP", kLayout<Mmap>},
    {RecordType::lost, "LOST", kLayout<Lost>},
    {RecordType::comm, "COMM", kLayout<Comm>},
    {RecordType::exit, "EXIT", kLayout<TaskChange>},
    {RecordType::throttle, "THROTTLE", kLayout<Throttle>},
    {RecordType::unthrottle, "UNTHROTTLE", kLayout<Throttle>},
    {RecordType::fork, "FORK", kLayout<TaskChange>},
    {RecordType::read, "READ", kLayout<Read>},
    {RecordType::sample, "SAMPLE", kLayout<Sample>},
    {RecordType::mmap2, "MMAP2", kLayout<Mmap2>},
    {RecordType::aux, "AUX", kLayout<Aux>},
    {RecordType::itrace_start, "ITRACE_START", kLayout<TaskId>},
    {RecordType::lost_samples, "LOST_SAMPLES", kLayout<LostSamples>},
    {RecordType::context_switch, "SWITCH", kLayout<Empty>},
    {RecordType::switch_cpu_wide, "SWITCH_CPU_WIDE", kLayout<TaskId>},
    {RecordType::namespaces, "NAMESPACES", kLayout<Namespaces>},
    {RecordType::ksymbol, "KSYMBOL", kLayout<Ksymbol>},
    {RecordType::bpf_event, "BPF_EVENT", kLayout<BpfEvent>},
    {RecordType::cgroup, "CGROUP", kLayout<Cgroup>},
    {RecordType::text_poke, "TEXT_POKE", kLayout<TextPoke>},
    {RecordType::aux_output_hw_id, "AUX_OUTPUT_HW_ID", kLayout<AuxOutputHwId>},
    {RecordType::callchain_deferred, "CALLCHAIN_DEFERRED", kLayout<CallchainDeferred>},
    {RecordType::header_attr, "HEADER_ATTR", kLayout<HeaderAttr>},
    {RecordType::header_event_type, "HEADER_EVENT_TYPE", kLayout<HeaderEventType>},
    {RecordType::header_tracing_data, "HEADER_TRACING_DATA", kLayout<HeaderTracingData>},
    {RecordType::header_build_id, "HEADER_BUILD_ID", kLayout<BuildId>},
    {RecordType::finished_round, "FINISHED_ROUND", kLayout<Empty>},
    {RecordType::id_index, "ID_INDEX", kLayout<IdIndex>},
    {RecordType::auxtrace_info, "AUXTRACE_INFO", kLayout<AuxtraceInfo>},
    {RecordType::auxtrace, "AUXTRACE", kLayout<Auxtrace>},
    {RecordType::auxtrace_error, "AUXTRACE_ERROR", kLayout<AuxtraceError>},
    {RecordType::thread_map, "THREAD_MAP", kLayout<ThreadMap>},
    {RecordType::cpu_map, "CPU_MAP", kLayout<CpuMap>},
    {RecordType::stat_config, "STAT_CONFIG", kLayout<StatConfig>},
    {RecordType::stat, "STAT", kLayout<Stat>},
    {RecordType::stat_round, "STAT_ROUND", kLayout<StatRound>},
    {RecordType::event_update, "EVENT_UPDATE", kLayout<EventUpdate>},
    {RecordType::time_conv, "TIME_CONV", kLayout<TimeConv>},
    {RecordType::header_feature, "HEADER_FEATURE", kLayout<Feature>},
    {RecordType::compressed, "COMPRESSED", kLayout<Opaque>},
    {RecordType::finished_init, "FINISHED_INIT", kLayout<Empty>},
    {RecordType::compressed2, "COMPRESSED2", kLayout<Compressed2>},
    {RecordType::bpf_metadata, "BPF_METADATA", kLayout<BpfMetadata>},
    {RecordType::schedstat_cpu, "SCHEDSTAT_CPU", kLayout<SchedstatCpu>},
    {RecordType::schedstat_domain, "SCHEDSTAT_DOMAIN", kLayout<SchedstatDomain>},
});

bool needs_event(RecordType type) { return type == RecordType::sample || type == RecordType::read; }

}  // namespace

Kinds<RecordKind> record_kinds(Dialect dialect) {
  if (dialect == Dialect::simpleperf) return {simpleperf::kRecords<RecordKind>, kRecords};
  return {{}, kRecords};
}

std::string record_name(RecordType type, Dialect dialect) {
  const RecordKind* kind = record_kinds(dialect).by_id(type);
  return kind != nullptr ? std::string(kind->name) : std::to_string(static_cast<u32>(type));
}

void Record::select_body(const Context& context) {
  const RecordKind* kind = record_kinds(context.dialect).by_id(type);
  if (kind == nullptr || opaque || (needs_event(type) && context.event == nullptr)) {
    RecordKind::hold<Opaque>(body);
  } else {
    kind->select(body);
  }
}

Decoded decode_record(Bytes bytes, Record& record, const Context& context, Trace* trace) {
  Decoder decoder(bytes, context, trace);
  RecordHeader header;
  header.describe(decoder);
  record.type = header.type;
  record.misc = header.is_wide(context.dialect) ? 0 : header.misc;
  record.describe(decoder);
  return decoder.result();
}

Status encode_record(Record record, const Context& context, Buffer& out, Trace* trace) {
  const size_t start = out.size();
  Status status = attempt([&] {
    Encoder encoder(out, context, trace);
    RecordHeader header{record.type, record.misc};
    header.describe(encoder);
    const size_t given = record.body.index();
    const bool has_body = !std::holds_alternative<Empty>(record.body);
    record.describe(encoder);
    if (has_body && record.body.index() != given) {
      const bool lacks_event = needs_event(record.type) && context.event == nullptr;
      fail(kBadInput,
           formatted("a record of type {} {}", record_name(record.type, context.dialect),
                     lacks_event ? "needs an event in its context" : "cannot hold this body"));
    }

    const size_t size = encoder.position();
    const bool wide = header.is_wide(context.dialect);
    const u64 most = wide ? limits::kWideRecordBytes : RecordHeader::kLargestRecord;
    if (size > most) {
      fail(kBadInput, formatted("the record needs {} bytes, and the most is {}", size, most));
    }
    header.size = static_cast<u16>(size);
    if (wide) header.misc = static_cast<u16>(size >> 16);
    const Buffer front = encode(header, context);
    std::copy(front.begin(), front.end(), &out[start]);
  });
  if (!status) out.resize(start);
  return status;
}

u64 payload_size(const RawRecord& record, const Context& context) {
  if (record.type != RecordType::auxtrace && record.type != RecordType::header_tracing_data) {
    return 0;
  }
  Record decoded;
  decode_record(record.bytes, decoded, context);
  if (const auto* trace = std::get_if<Auxtrace>(&decoded.body)) return trace->payload_size;
  const auto* tracing = std::get_if<HeaderTracingData>(&decoded.body);
  return tracing != nullptr ? tracing->payload_size : 0;
}

}  // namespace perfref
