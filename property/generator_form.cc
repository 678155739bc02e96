// The forms in which one content can be written.
#include "perfref/file/writer.h"
#include "perfref/format/encoder.h"
#include "property/generator.h"

namespace perfref::generator {
namespace {

// Compresses the records of one file in the shapes that the writer's own packing avoids.
class Chunker {
 public:
  Chunker(const Form& form, ByteOrder order, Choices& cuts)
      : form_(form), cuts_(cuts), compressor_({1, form.compressed_type}, order) {}

  Buffer wrap(Bytes records) {
    // A run of records makes few chunks however long it is, and each frame fits in its record.
    const u64 most = std::clamp<u64>(records.size() / 64, form_.chunk_size, 32 * kKiB);
    Buffer out;
    while (!records.empty()) {
      const Bytes piece = at_most(records, cuts_.between(1, most));
      records = records.subspan(piece.size());
      wrap_frame(compress(piece), out);
    }
    return out;
  }

 private:
  // A frame that may never end cannot promise a checksum.
  Buffer compress(Bytes piece) {
    using Frame = Compressor::Frame;
    if (form_.chunking == Chunking::ended) {
      return compressor_.compress(piece, Frame::ended, cuts_.one_in(2));
    }
    const bool ends = form_.chunking == Chunking::mixed && cuts_.one_in(3);
    return compressor_.compress(piece, ends ? Frame::ended : Frame::left_open, false);
  }

  void wrap_frame(Bytes frame, Buffer& out) {
    const size_t cut = form_.chunking == Chunking::cut_blocks ? cuts_.index(frame.size()) : 0;
    if (cut != 0) compressor_.wrap(frame.first(cut), form_.compressed_type, out);
    compressor_.wrap(frame.subspan(cut), form_.compressed_type, out);
  }

  const Form& form_;
  Choices& cuts_;
  Compressor compressor_;
};

class FormWriter {
 public:
  FormWriter(const Pieces& pieces, const Form& form, Output output)
      : pieces_(pieces),
        form_(form),
        cuts_(form.seed),
        writer_(std::move(output),
                {.layout = form.layout,
                 .order = pieces.order,
                 .compression = {form.chunking == Chunking::none ? 0 : 1, form.compressed_type},
                 .attrs_after_data = form.attrs_after_data,
                 .always_valid = form.always_valid}) {}

  // A directory's files take the records in turn, so that reading order is the same in any layout.
  void run() {
    write_metadata();
    Items rest = pieces_.records;
    const size_t parts = form_.layout == Layout::directory ? form_.parts : 0;
    for (size_t part = 0; part <= parts; ++part) {
      if (part > 0) must(writer_.add_part());
      const size_t least = part == 0 && !rest.empty() ? 1 : 0;
      const size_t count = part == parts ? rest.size() : cuts_.between(least, rest.size());
      write_part(rest.first(count), part);
      rest = rest.subspan(count);
    }
    if (form_.layout != Layout::pipe && pieces_.features.contains(FeatureId::auxtrace)) {
      must(writer_.set_feature(FeatureId::auxtrace, encode(traces_, {.order = pieces_.order})));
    }
    must(writer_.finalize());
  }

 private:
  using Items = std::span<const Pieces::Item>;

  void write_metadata() {
    for (const HeaderAttr& event : pieces_.events) must(writer_.add_event(event.attr, event.ids));
    for (const auto& [id, section] : pieces_.features) must(writer_.set_feature(id, section));
  }

  void write_part(Items items, size_t part) {
    Chunker chunker(form_, pieces_.order, cuts_);
    Buffer waiting;
    size_t sent_early = 0;
    while (!items.empty()) {
      const Pieces::Item& item = items.front();
      items = items.subspan(1);
      if (is_chunked(type_of(item))) {
        append(waiting, Bytes(item.bytes).subspan(std::exchange(sent_early, 0)));
        continue;
      }
      // A split record takes its place when its last byte arrives, so plain ones may lie within it.
      if (form_.chunking > Chunking::packed && !items.empty() &&
          is_kernel_record(type_of(items.front())) && cuts_.one_in(3)) {
        sent_early = cuts_.index(items.front().bytes.size());
        append(waiting, at_most(items.front().bytes, sent_early));
      }
      if (!waiting.empty()) {
        must(writer_.write_through(chunker.wrap(std::exchange(waiting, {})), part));
      }
      must(writer_.write(item.bytes, part));
      if (!item.payload.empty() || type_of(item) == RecordType::auxtrace) {
        write_trace(item.payload, item.bytes.size(), part);
      }
    }
    must(writer_.write_through(chunker.wrap(waiting), part));
  }

  [[nodiscard]] RecordType type_of(const Pieces::Item& item) const {
    return read_header(item.bytes, pieces_.order).type;
  }

  bool is_chunked(RecordType type) {
    return form_.chunking > Chunking::packed &&
           (is_kernel_record(type) || (type == RecordType::finished_round && cuts_.one_in(2)));
  }

  void write_trace(Bytes payload, u64 record_size, size_t part) {
    must(writer_.write_through(payload, part));
    if (part != 0) return;
    traces_.entries.push_back({writer_.size() - payload.size() - record_size, record_size});
  }

  const Pieces& pieces_;
  const Form& form_;
  Choices cuts_;
  Writer writer_;
  AuxtraceIndex traces_;
};

}  // namespace

Form choose_form(Choices& choices, Reach reach) {
  const bool portable = reach == Reach::perf_6_1;
  const Chunking last = portable ? Chunking::mixed : Chunking::cut_blocks;
  Form form;
  form.layout = choices.one_of({Layout::file, Layout::pipe, Layout::directory});
  form.order = !portable && choices.one_in(2) ? ByteOrder::big : ByteOrder::little;
  form.attrs_after_data = form.layout == Layout::file && choices.one_in(3);
  form.always_valid = choices.one_in(3);
  form.parts = 1 + choices.index(4);
  form.chunking = static_cast<Chunking>(choices.up_to(static_cast<u64>(last)));
  if (!portable && choices.one_in(2)) form.compressed_type = RecordType::compressed2;
  form.chunk_size = choices.one_of<size_t>({4096, 256, 32, 8});
  form.seed = choices.up_to(UINT16_MAX);
  return form;
}

Pieces pieces_of(const Content& content, ByteOrder order) {
  Pieces pieces{.order = order};
  for (const Event& event : content.metadata.events)
    pieces.events.push_back({event.attr, event.ids});
  for (const Feature& feature : content.features) {
    pieces.features[feature.id] = must(encode_feature(feature, content.context(order)));
  }
  for (const Content::Item& item : content.items) {
    Pieces::Item& piece = pieces.records.emplace_back();
    must(encode_record(item.record, content.context(order, item.event), piece.bytes));
    append(piece.payload, item.payload);
  }
  return pieces;
}

void write(const Pieces& pieces, const Form& form, Output output) {
  FormWriter(pieces, form, std::move(output)).run();
}

}  // namespace perfref::generator
