#include "perfref/text/assemble.h"

#include "perfref/text/chunk_plan.h"
#include "perfref/text/lines.h"
#include "perfref/text/overrides.h"
#include "perfref/text/record_line.h"
#include "perfref/text/record_type.h"

namespace perfref {
namespace {

using Target = LateEdits::Target;

// Reads a key whose value is one of a few words.
template <class T, class Namer>
void choose(JsonReader& line, Name key, T& value, std::initializer_list<T> choices, Namer name_of) {
  const std::optional<std::string> word = line.word(key);
  if (!word) return;
  std::vector<Name> names;
  for (const T choice : choices) {
    if (names.emplace_back(name_of(choice)) != *word) continue;
    value = choice;
    return;
  }
  line.refuse(key, formatted("expected {}, and found {}", joined(names, " or "), quote(*word)));
}

void read_level(JsonReader& line, Name key, int& level) {
  line.field(key, level);
  if (level < 0 || level > CompressionOptions::kMaxLevel)
    line.refuse(key, "the levels are 1 to 22");
}

class Assembler {
 public:
  explicit Assembler(const OpenOutput& open_output) : open_output_(open_output) {
    metadata_.order = ByteOrder::little;
  }

  void run(Source& text) {
    JsonInput input(text);
    const Status status = attempt([&] {
      while (std::optional<Json> object = input.next()) {
        line_number_ = input.line();
        JsonReader line(std::move(*object));
        take_line(line);
        line.finish();
      }
      if (!writer_) fail(kBadInput, "there is nothing to assemble");
    });
    if (!status) line_number_ = input.line();
    const Status finished = status.and_then([&] { return attempt([&] { finish(); }); });
    if (finished) return;
    Finding error = finished.error();
    error.place = {.subject = error.rule == kSystemError ? "" : formatted("line {}", line_number_)};
    fail(std::move(error));
  }

 private:
  void take_line(JsonReader& line) {
    const std::optional<Json> given = line.take("type");
    if (!given) line.refuse("type", "it is missing");
    const std::string type = given->is_string() ? given->get<std::string>() : given->dump();
    choose(line, "dialect", metadata_.dialect,
           {Dialect::perf, Dialect::simpleperf, Dialect::hiperf}, dialect_name);
    if (type == "header") return take_header(line);
    if (!writer_) start({.order = metadata_.order});
    line.context = metadata_.context();
    if (type == "attr") return take_attr(line);
    if (type == "feature") return take_feature(line);
    if (type == "part") return take_part();
    if (type == "bytes") return take_bytes(line);
    if (type == "patch") return take_edit(line, Target::patch, "offset");
    if (type == "truncate") return take_edit(line, Target::truncate, "size");
    const std::optional<RecordType> record_type = parse_record_type(type);
    if (!record_type) {
      line.refuse("type", "there is no type " + quote(type),
                  "It is header, attr, feature, part, bytes, patch, truncate, or a record's name "
                  "or number.");
    }
    take_record(line, *record_type);
  }

  void take_header(JsonReader& line) {
    if (writer_) line.refuse("type", "the header comes first, and once");
    u32 version = kTextFormatVersion;
    line.field("version", version);
    if (version != kTextFormatVersion) {
      line.refuse("version", formatted("this perfref reads version {}", kTextFormatVersion));
    }
    WriterOptions options{.order = metadata_.order};
    choose(line, "layout", options.layout, {Layout::file, Layout::pipe, Layout::directory},
           layout_name);
    choose(line, "endian", options.order, {ByteOrder::little, ByteOrder::big}, order_name);
    read_level(line, "compress", options.compression.level);
    line.field("first_magic", options.first_magic);
    line.field("attrs_after_data", options.attrs_after_data);
    line.bytes("event_types", options.event_types);
    if (auto set = line.take("set")) edits_.add({Target::header, line_number_, 0, std::move(*set)});
    start(std::move(options));
  }

  void start(WriterOptions options) {
    metadata_.layout = options.layout;
    metadata_.order = options.order;
    options.always_valid = false;
    output_ = &open_output_(options.layout == Layout::directory);
    writer_.emplace(output_->output(), std::move(options));
    plan_.emplace(*writer_, metadata_.order, 0);
  }

  void take_attr(JsonReader& line) {
    if (auto set = line.take("set")) {
      edits_.add({Target::attr_entry, line_number_, table_size_, std::move(*set)});
    }
    HeaderAttr event;
    event.describe(line);
    if (event.attr.wire_size() > limits::kAttrBytes) {
      line.refuse("attr.size", formatted("the limit is {}", limits::kAttrBytes));
    }
    plan_->flush();
    must(writer_->add_event(event.attr, event.ids));
    metadata_.add_event(std::move(event.attr), std::move(event.ids));
    ++table_size_;
  }

  void take_feature(JsonReader& line) {
    Json set = line.take("set").value_or(Json::object());
    Feature feature;
    line.field("feature", feature.id);
    feature.describe_section(line);
    for (const char* key : {"section.offset", "section.size"}) {
      if (!set.contains(key)) continue;
      edits_.add(
          {Target::feature_entry, line_number_, static_cast<i64>(feature.id), {{key, set[key]}}});
      set.erase(key);
    }
    const Context context = metadata_.context();
    Buffer section = must(encode_feature(feature, context));
    apply_overrides(set, section, context.order,
                    [&](Trace& trace) { must(encode_feature(feature, context, &trace)); });
    if (metadata_.layout == Layout::pipe) plan_->flush();
    must(writer_->set_feature(feature.id, section));
    metadata_.set_feature(feature.id, std::move(section));
  }

  void take_part() {
    plan_->flush();
    must(writer_->flush());
    plan_.emplace(*writer_, metadata_.order, must(writer_->add_part()));
  }

  void take_bytes(JsonReader& line) {
    const Placement placement = read_placement(line);
    Bytes data;
    line.bytes("data", data);
    place(data, placement, ChunkPlan::Content::bytes);
  }

  void take_edit(JsonReader& line, Target target, Name key) {
    LateEdits::Edit edit{target, line_number_};
    if (line.peek(key) == nullptr) line.refuse(key, "it is missing");
    line.field(key, edit.where);
    if (target == Target::patch) line.bytes("data", edit.bytes);
    edits_.add(std::move(edit));
  }

  void take_record(JsonReader& line, RecordType type) {
    for (const char* shown_only : {"record", "offset", "inner_offset"}) line.take(shown_only);
    if (is_compressed_record(type) && line.peek("data") == nullptr) return take_chunk(line, type);
    const Placement placement = read_placement(line);
    const Buffer bytes = encode_record_line(line, type, metadata_);
    metadata_.learn({.type = type, .bytes = bytes});
    place(bytes, placement, ChunkPlan::Content::record);
  }

  void take_chunk(JsonReader& line, RecordType type) {
    using Frame = Compressor::Frame;
    ChunkShape shape{.type = type};
    read_level(line, "level", shape.level);
    choose(line, "frame", shape.frame, {Frame::ended, Frame::left_open},
           [](Frame frame) { return frame == Frame::ended ? "ended" : "open"; });
    shape.checksum = shape.frame == Frame::ended;
    line.field("checksum", shape.checksum);
    line.field("hold", shape.hold);
    plan_->open_chunk(shape);
  }

  struct Placement {
    bool compressed = false;
    std::vector<u64> split;
  };

  static Placement read_placement(JsonReader& line) {
    Placement placement;
    line.items("split", placement.split, kToEnd);
    line.field("compressed", placement.compressed);
    return placement;
  }

  void place(Bytes bytes, const Placement& placement, ChunkPlan::Content content) {
    if (placement.compressed || !placement.split.empty()) {
      plan_->add_compressed(bytes, placement.split);
    } else {
      plan_->add_plain(bytes, content);
    }
  }

  void finish() {
    plan_->flush();
    must(writer_->finalize());
    edits_.apply(output_->main_file(), metadata_.order, line_number_);
  }

  const OpenOutput& open_output_;
  StagedOutput* output_ = nullptr;
  std::optional<Writer> writer_;
  std::optional<ChunkPlan> plan_;
  Metadata metadata_;
  LateEdits edits_;
  i64 table_size_ = 0;
  u64 line_number_ = 0;
};

}  // namespace

Status assemble(Source& text, const OpenOutput& open_output) {
  return attempt([&] { Assembler(open_output).run(text); });
}

}  // namespace perfref
