#include "fuzz/targets/targets.h"

#include "perfref/check/check.h"
#include "perfref/file/compressor.h"
#include "perfref/file/inflater.h"
#include "perfref/file/time_order.h"
#include "perfref/format/record_decoder.h"
#include "perfref/record/event_syntax.h"
#include "property/rewrite_laws.h"

namespace perfref::fuzz {
namespace {

using generator::Files;
using generator::input_of;
using generator::one_file;
using generator::require;

// A few bytes of zstd can yield gigabytes. Reading them is slow, but is no fault.
constexpr size_t kMostYield = 256 * kKiB;

struct Reading {
  Buffer records;
  size_t count = 0;
  std::optional<Finding> fault;  // The first.

  [[nodiscard]] bool is_bomb() const { return records.size() > kMostYield; }
};

Reading read(Input input, const std::function<void(Reader&, const RawRecord&)>& look = {}) {
  Result<Reader> reader = Reader::open(std::move(input));
  if (!reader) return {.fault = reader.error()};
  Reading reading;
  while (const RawRecord* record = reading.is_bomb() ? nullptr : reader->next()) {
    if (look) look(*reader, *record);
    append(reading.records, record->bytes);
    ++reading.count;
  }
  if (!reader->status()) reading.fault = reader->status().error();
  return reading;
}

// Nothing, after a fault or too much output.
std::optional<Buffer> inflate(Bytes stream, size_t chunk_size, size_t room_size) {
  std::vector<Bytes> chunks;
  for (; !stream.empty(); stream = stream.subspan(chunks.back().size())) {
    chunks.push_back(at_most(stream, chunk_size));
  }
  Inflater inflater;
  inflater.start(std::move(chunks));
  Buffer room(room_size);
  Buffer output;
  while (inflater.busy()) {
    const Piece piece = inflater.inflate(room);
    append(output, piece.bytes);
    if (piece.fault || output.size() > kMostYield) return std::nullopt;
  }
  return inflater.finish() ? std::nullopt : std::optional(output);
}

// Two bytes choose the sizes of the chunks and of the room. The rest serves as zstd, then as data.
void decompressor(Bytes input) {
  if (input.size() < 2) return;
  const size_t chunk_size = 1 + size_t{input[0]};
  const size_t room_size = 1 + 8 * size_t{input[1]};
  const Bytes rest = at_most(input.subspan(2), kMostYield);
  const std::optional<Buffer> whole = inflate(rest, rest.size(), 64 * kKiB);
  const std::optional<Buffer> cut = inflate(rest, chunk_size, room_size);
  require(!whole || !cut || whole == cut, "a stream yields the same wherever it is cut");

  const bool ends = input[1] % 2 == 0;
  const auto frame = ends ? Compressor::Frame::ended : Compressor::Frame::left_open;
  const Buffer stream = Compressor({.level = 1}, ByteOrder::native).compress(rest, frame, ends);
  require(inflate(stream, chunk_size, room_size) == Buffer(rest.begin(), rest.end()),
          "decompressing undoes compressing, wherever the stream is cut");
}

void require_same_bytes_again(const Record& record, Bytes bytes, const Context& context) {
  Buffer again;
  const Status status = encode_record(record, context, again);
  require(status && std::ranges::equal(again, bytes), "a record encodes to the bytes it came from",
          record_name(record.type, context.dialect));
}

void require_lossless(Reader& reader, const RawRecord& raw) {
  RecordDecoder decoder(reader.metadata());
  if (const Record* record = decoder.decode(raw)) {
    require_same_bytes_again(*record, raw.bytes, reader.metadata().context(raw));
  }
}

void file(Bytes input) {
  const Reading reading = read({memory_source(input)}, require_lossless);
  require(!reading.fault || find_rule(reading.fault->rule.id) != nullptr, "every fault has a rule");
  if (reading.count == 0 || reading.is_bomb()) return;
  Reader reader = must(Reader::open(Input{memory_source(input)}));
  TimeOrder sorted(reader, {.memory = 64 * kKiB});
  size_t count = 0;
  while (sorted.next() != nullptr) ++count;
  require(count == reading.count, "sorting by time keeps every record");
}

class Trickle final : public Source {
 public:
  Trickle(Bytes bytes, size_t piece_size) : rest_(bytes), piece_size_(piece_size) {}

  size_t read_some(u64 offset, std::span<u8> into) override {
    require(offset == position_, "a pipe is read in order");
    const Bytes piece = at_most(rest_, std::min(piece_size_, into.size()));
    std::ranges::copy(piece, into.begin());
    rest_ = rest_.subspan(piece.size());
    position_ += piece.size();
    return piece.size();
  }

  [[nodiscard]] std::optional<u64> size() const override { return std::nullopt; }

 private:
  Bytes rest_;
  size_t piece_size_;
  u64 position_ = 0;
};

void pipe(Bytes input) {
  const Reading whole = read({memory_source(input)});
  const Reading trickled = read({std::make_unique<Trickle>(input, 1 + input.size() % 61)});
  if (whole.is_bomb()) return;
  require(whole.records == trickled.records, "reading in pieces gives the same records");
  const auto rule = [](const Reading& reading) {
    return reading.fault.value_or(Finding()).rule.id;
  };
  require(rule(whole) == rule(trickled), "reading in pieces gives the same fault", rule(whole));
}

// A byte order, an attr and a sample's body. The fast ways to a sample must agree with the plain
// one.
void sample(Bytes input) {
  if (input.empty()) return;
  Metadata metadata;
  metadata.order = input[0] % 2 == 0 ? ByteOrder::little : ByteOrder::big;
  Attr attr;
  if (!decode(input.subspan(1), attr, metadata.context())) return;
  metadata.add_event(attr, {});
  const Context context = metadata.context(metadata.events.first());
  const Opaque body{input.subspan(1 + attr.wire_size())};
  Buffer bytes;
  const Record framed{.type = RecordType::sample, .body = body, .extra = Bytes(), .opaque = true};
  if (!encode_record(framed, context, bytes)) return;

  const RawRecord raw{.type = RecordType::sample, .bytes = bytes};
  RecordDecoder decoder(metadata);
  const Record* fast = decoder.decode(raw);
  Record plain;
  require(decode_record(bytes, plain, context).whole == (fast != nullptr), "both decoders agree");
  if (fast == nullptr) return;
  require_same_bytes_again(*fast, bytes, context);
  const Sample& fields = std::get<Sample>(plain.body);
  const u64 id = attr.samples(sample_bit("IDENTIFIER")) ? fields.identifier : fields.id;
  require(metadata.id_of(raw).value_or(0) == id, "the id is found without decoding");
  const u64 time = fields.time == UINT64_MAX ? 0 : fields.time;
  require(metadata.time_of(raw, *context.event).value_or(0) == time, "so is the time");
}

void feature(Bytes input) {
  FeaturePrefix prefix;
  if (!decode(input, prefix, {})) return;
  const Context context{.order = prefix.big_endian % 2 == 0 ? ByteOrder::little : ByteOrder::big,
                        .dialect = static_cast<Dialect>(prefix.dialect % 3),
                        .cpus_available = prefix.cpus,
                        .cpus_online = prefix.cpus};
  const Bytes section = input.subspan(FeaturePrefix::kSize);
  Feature decoded{.id = FeatureId{prefix.id}};
  Trace trace;
  const bool whole = decode_feature(section, decoded, context, &trace).whole;
  require(whole != trace.overrun.has_value(), "a field is blamed just when one overruns");
  if (!whole) return;
  const Result<Buffer> again = encode_feature(decoded, context);
  require(again && std::ranges::equal(*again, section),
          "a feature encodes to the bytes it came from", feature_name(decoded.id, context.dialect));
}

void validator(Bytes input) {
  bool all_decode = true;
  const Reading reading = read({memory_source(input)}, [&](Reader& reader, const RawRecord& raw) {
    const bool is_judged = is_kernel_record(raw.type);
    all_decode &= !is_judged || RecordDecoder(reader.metadata()).decode(raw) != nullptr;
  });
  if (reading.is_bomb()) return;
  const Report report = must(check(Input{memory_source(input)}));
  for (const Report::Entry& entry : report.entries) {
    const std::string text = to_string(entry.finding);
    require(find_rule(entry.finding.rule.id) != nullptr, "every finding has a rule", text);
    require(!entry.finding.message.empty() && entry.count > 0, "every finding says something",
            text);
    require(!text.contains('\x1b'), "no finding can drive a terminal", text);
  }
  if (report.count(Severity::error) != 0) return;
  require(!reading.fault, "a valid recording reads", reading.fault.value_or(Finding()).rule.id);
  require(all_decode, "the kernel's records in a valid recording decode");
  require(report.records == reading.count, "the validator sees every record of a valid recording");
}

void round_trip_if_sound(const Files& files) {
  const Reading reading = read(input_of(files));
  if (!reading.fault && !reading.is_bomb()) generator::require_round_trip(files);
}

void round_trip(Bytes input) { round_trip_if_sound(one_file(input)); }

void assemble(Bytes input) {
  const Result<Files> files = generator::assembled(as_text(input));
  if (files) {
    if (!files->empty()) round_trip_if_sound(*files);
  } else if (files.error().rule != kSystemError) {  // Such as a size that the disk cannot hold.
    require(files.error().place.subject.starts_with("line "), "a refusal names its line",
            to_string(files.error()));
  }
}

// On a hybrid machine whose PMUs describe nothing, and which has no tracefs.
void events(Bytes input) {
  static const EventSources sources{
      {{.directory = "/dev/null", .name = "big", .type = 8, .cpus = {0}, .is_core = true},
       {.directory = "/dev/null", .name = "little", .type = 9, .cpus = {1}, .is_core = true}},
      "/dev/null"};
  const std::string_view list = as_text(input);
  const auto parsed = attempt([&] { return parse_events(list, sources); });
  if (!parsed) return require(parsed.error().rule == kUsageError, "a bad list is a usage error");
  require(!parsed->empty() && !parsed->front().is_member, "a list starts with a leader");
  // A name leaves out a group's modifiers, and may leave out terms.
  if (list.find_first_of("{/") != std::string_view::npos) return;
  for (const EventRequest& event : *parsed) {
    const std::vector<EventRequest> alone = parse_events(event.name(), sources);
    require(alone.size() == 1 && alone[0].attr == event.attr,
            "an event's name parses to that event", event.name());
  }
}

// The input is the generator's choices, so libFuzzer steers among valid recordings.
void generated(Bytes input) {
  generator::Choices choices(input);
  const generator::Form form = choose_form(choices);
  const generator::Content content(choices);
  const Files files = write_files(content, form);
  generator::require_valid(files);
  require_content(files, content);
  generator::require_same_meaning(files, write_files(content, {}));
}

void repair(Bytes input) {
  if (!read({memory_source(input)}).is_bomb()) generator::require_valid_repair(input);
}

// The sampling period chooses the conversion, so that all of the input is a recording.
void convert(Bytes input) {
  u64 period = 0;
  const auto look = [&](Reader& reader, const RawRecord& /*raw*/) {
    if (const Event* event = reader.metadata().events.first()) period = event->attr.sample_period;
  };
  if (read({memory_source(input)}, look).is_bomb()) return;
  generator::Choices choices(period);
  ConvertOptions options = generator::choose_conversion(choices);
  options.redact = choices.one_in(3);
  if (choices.one_in(2)) options.reader = &profiles()[choices.index(profiles().size())];
  if (choices.one_in(6)) options.selection.events = {"0"};
  if (choices.one_in(6)) options.selection.times = {.last = UINT64_MAX / 2};
  const Result<generator::Rewritten> output = generator::converted(one_file(input), options);
  if (!output || output->ledger.refuses()) return;
  if (must(check(Input{memory_source(input)})).count(Severity::error) == 0)
    require_no_error(*output);
}

// The generator's choices again, for the laws that need a sound recording.
void rewritten(Bytes input) {
  generator::Choices choices(input);
  generator::Choices later(choices.up_to(UINT32_MAX));
  const generator::Form form = choose_form(choices);
  generator::Content content(choices);
  const size_t law = later.index(5);
  if (law == 0) return require_redaction_hides(content, form, later);
  const Files files = write_files(content, form);
  if (law == 1) require_valid_repair_after_damage(files, later);
  if (law == 2) generator::require_repair_keeps_meaning(files);
  if (law == 3) generator::require_cut_gives_whole_records(files, later.up_to(UINT32_MAX));
  if (law == 4) require_conversions_keep_meaning(files, later);
}

constexpr auto kTargets = std::to_array<Target>({
    {"decompressor", decompressor, zstd_seeds},
    {"file", file, file_seeds},
    {"pipe", pipe, pipe_seeds},
    {"sample", sample, sample_seeds},
    {"feature", feature, feature_seeds},
    {"validator", validator, recording_seeds},
    {"round_trip", round_trip, recording_seeds},
    {"assemble", assemble, text_seeds},
    {"events", events, event_seeds},
    {"generated", generated, choice_seeds},
    {"repair", repair, recording_seeds},
    {"convert", convert, recording_seeds},
    {"rewritten", rewritten, choice_seeds},
});

}  // namespace

const Target& find_target(Name name) {
  std::string names;
  for (const Target& target : kTargets) {
    if (target.name == name) return target;
    names.append(" ").append(target.name);
  }
  fail(kUsageError, "there is no target " + quote(name) + "; the targets are" + names);
}

}  // namespace perfref::fuzz
