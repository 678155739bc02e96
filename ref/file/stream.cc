// The plain records of a stream. stream_compressed.cc has those inside compressed ones.
#include "perfref/file/stream.h"

#include "perfref/file/foreign.h"

namespace perfref {

RecordStream::RecordStream(Source& source, Range range, const Metadata& metadata,
                           Listener& listener)
    : range_(range),
      metadata_(&metadata),
      listener_(&listener),
      blocks_(source, range.start),
      outer_(metadata, range.start),
      inner_(metadata, 0) {}

Finding RecordStream::bad_size(const Framer& framer) const {
  const RecordHeader header = read_header(framer.carried(), metadata_->order);
  Finding fault{.rule = "record.size"_rule,
                .message = "the record's size is less than its own header",
                .place = {.offset = framer.position()},
                .field = "size",
                .found = std::to_string(header.size),
                .expected = "at least 8",
                .excerpt = Excerpt(framer.carried(), framer.position(),
                                   offsetof(RecordHeader, size), sizeof(u16))};
  if (all_zero(framer.carried())) {
    fault.cause = "These bytes are all zero: is this padding, or a part that was never written?";
  } else if (header.full_size(metadata_->dialect_of(header.type)) > limits::kWideRecordBytes) {
    return {.rule = "limit.exceeded"_rule,
            .message = formatted("the record is larger than {} bytes", limits::kWideRecordBytes),
            .place = fault.place};
  } else if (is_kernel_record(header.type) || is_compressed_record(header.type)) {
    fault.cause = "Did a size above 65535 wrap round?";
  }
  return fault;
}

bool RecordStream::next(RawRecord& record) {
  if (unwrapping_ && frame_inner(record)) {
    place(record);
    look_into_inner(record);
    return true;
  }
  skip_payload();
  if (!frame_outer(record)) return false;
  place(record);
  return look_into(record);
}

bool RecordStream::read_block() {
  const Bytes block = ended_ ? Bytes() : blocks_.next(range_.end);
  outer_.feed(block);
  listener_->on_progress(block.size());
  return !block.empty();
}

Bytes RecordStream::next_payload() {
  if (payload_left_ == 0) return {};
  if (outer_.rest().empty() && !read_block()) {
    if (range_.reason != End::cut_off) {
      listener_->on_fault({
          .rule = "record.payload-cut"_rule,
          .message = formatted("the data ends {} short of the payload that follows this record",
                               counted(payload_left_, "byte")),
          .place = {.offset = payload_owner_},
      });
    }
    payload_left_ = 0;
    return {};
  }
  const Bytes piece = outer_.take(payload_left_);
  payload_left_ -= piece.size();
  return piece;
}

void RecordStream::skip_payload() {
  while (!next_payload().empty()) continue;
}

bool RecordStream::frame_outer(RawRecord& record) {
  while (!ended_) {
    const Framer::Step step = outer_.next(record);
    if (step == Framer::Step::record) return true;
    if (step == Framer::Step::needs_more && read_block()) continue;
    if (outer_.carried().empty()) return finish(true);
    if (range_.reason == End::cut_off) return finish(false);
    if (step == Framer::Step::broken) {
      listener_->on_fault(bad_size(outer_));
      return finish(false);
    }
    // One byte proves nothing: the type of a SAMPLE starts with a tab.
    const bool is_stray_text =
        range_.reason == End::of_input && outer_.carried().size() > 1 && is_text(outer_.carried());
    if (is_stray_text) {
      listener_->on_oddity({
          .rule = "stream.stray-text"_rule,
          .message = formatted("{} of text follow the last record: {}",
                               counted(outer_.carried().size(), "byte"),
                               quote(as_text(at_most(outer_.carried(), 40)))),
          .place = {.offset = outer_.position()},
          .cause = "Did the producer's messages go to the same place as its output?",
      });
    } else {
      report_cut_record();
    }
    return finish(is_stray_text);
  }
  return false;
}

void RecordStream::report_cut_record() {
  const Bytes start = outer_.carried();
  const bool in_section = range_.reason == End::of_section;
  Finding fault{.rule = in_section ? "record.past-section"_rule : "stream.cut"_rule,
                .place = {.offset = outer_.position()},
                .cause = in_section
                             ? "Either this record's size or the header's data.size is wrong."
                             : "The producer was stopped, or the copy is incomplete."};
  std::string record = "a record's header";
  if (start.size() >= RecordHeader::kSize) {
    const RecordHeader header = read_header(start, metadata_->order);
    const Dialect dialect = metadata_->dialect_of(header.type);
    record = formatted("a record of type {} and size {}", record_name(header.type, dialect),
                       header.full_size(dialect));
    if (is_impossible(header.type))
      fault.cause = "No record has such a type: is the size of the record before it wrong?";
    fault.field = "size";
    fault.excerpt = Excerpt(start, outer_.position(), offsetof(RecordHeader, size), sizeof(u16));
  }
  fault.message = formatted("the {} ends {} into {}", in_section ? "data section" : "stream",
                            counted(start.size(), "byte"), record);
  listener_->on_fault(fault);
}

bool RecordStream::look_into(RawRecord& record) {
  // What follows the records of an unfinished file may be the start of its feature table.
  if (record.type == RecordType{} && range_.reason == End::cut_off) return finish(false);
  if (is_compressed_record(record.type)) unwrap(record);
  payload_left_ = payload_size(record, metadata_->context());
  payload_owner_ = record.offset;
  return true;
}

bool RecordStream::finish(bool framing_holds) {
  if (framing_holds && range_.reason != End::cut_off) finish_inner();
  ended_ = true;
  end_of_records_ = outer_.position();
  outer_.discard();
  return false;
}

}  // namespace perfref
