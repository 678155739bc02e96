// The records inside a stream's compressed records.

#include "perfref/file/stream.h"

namespace perfref {

// How far to decompress in search of the next frame, once the records are lost. Without an end to
// it, a few kilobytes that stand for gigabytes of zeros would take minutes.
constexpr u64 kMostUnframed = 256 * kMiB;

std::optional<Bytes> RecordStream::chunk_of(const RawRecord& wrapper) const {
  if (wrapper.type == RecordType::compressed) return wrapper.body();
  Compressed2 padded;
  if (!decode(wrapper.body(), padded, metadata_->context())) return std::nullopt;
  return padded.data;
}

// The chunks that are already in memory, as far as nothing between them can change the framing.
std::vector<Bytes> RecordStream::chunks_ahead(Bytes first) const {
  std::vector<Bytes> chunks{first};
  Framer scout(*metadata_, 0);
  scout.feed(outer_.rest());
  for (RawRecord record; scout.next(record) == Framer::Step::record;) {
    if (is_compressed_record(record.type)) {
      const std::optional<Bytes> chunk = chunk_of(record);
      if (!chunk) break;
      chunks.push_back(*chunk);
    } else if (!is_kernel_record(record.type) && record.type != RecordType::finished_round) {
      break;
    }
  }
  return chunks;
}

void RecordStream::unwrap(RawRecord& wrapper) {
  if (!decompressor_) decompressor_ = std::make_unique<Decompressor>();
  wrapper.inner_offset = inner_.position() + inner_.carried().size();
  wrapper_offset_ = wrapper.offset;
  chunk_ = {};
  if (decompressor_->idle()) {
    const std::optional<Bytes> chunk = chunk_of(wrapper);
    if (!chunk) {
      listener_->on_fault({
          .rule = "compressed.data-size"_rule,
          .message = formatted("the data's size does not fit in this record of {} bytes",
                               wrapper.bytes.size()),
          .place = {.offset = wrapper_offset_},
          .field = "data.count",
          .excerpt = Excerpt(wrapper.bytes, wrapper.offset, RecordHeader::kSize, sizeof(u64)),
      });
      decompressor_->inflater().lose_stream();
      inner_.discard();
      return;
    }
    decompressor_->submit(chunks_ahead(*chunk));
  }
  unwrapping_ = chunk_sound_ = true;
  chunk_done_ = false;
}

bool RecordStream::frame_inner(RawRecord& record) {
  while (true) {
    const Framer::Step step = inner_.next(record);
    if (step == Framer::Step::record) return true;
    if (step == Framer::Step::broken) lose_inner(bad_size(inner_), inner_.position());
    if (inner_lost_ && inner_.position() - lost_at_ > kMostUnframed) {
      unwrapping_ = false;
      return finish(false);
    }
    if (chunk_done_) break;
    take_piece();
  }
  if (chunk_sound_) {
    listener_->on_chunk(chunk_);
  } else {
    inner_.discard();
  }
  unwrapping_ = false;
  return false;
}

void RecordStream::take_piece() {
  Piece& piece = decompressor_->next_piece();
  if (piece.fault) {
    piece.fault->place = {.offset = wrapper_offset_};
    listener_->on_fault(*piece.fault);
  }
  if (piece.restarted) inner_.discard();
  if (piece.opens_frame) inner_lost_ = false;
  if (piece.skipped || inner_lost_ || (piece.fault && piece.last && piece.bytes.empty())) {
    chunk_sound_ = false;
  }
  chunk_.yield += piece.bytes.size();
  chunk_.several_frames |= piece.several_frames;
  chunk_done_ = piece.last;
  inner_.feed(piece.bytes);
  if (inner_lost_) inner_.discard();
}

void RecordStream::look_into_inner(const RawRecord& record) {
  if (is_compressed_record(record.type)) {
    listener_->on_fault({
        .rule = "compressed.nested"_rule,
        .message = "a compressed record lies inside another, where no reader opens it",
        .place = {.offset = record.offset, .inner_offset = record.inner_offset},
    });
  } else if (payload_size(record, metadata_->context()) != 0) {
    lose_inner({.rule = "compressed.payload"_rule,
                .message = "a record with a payload is compressed, so the payload has no place"},
               record.inner_offset);
  }
}

// The next frame is the first place where a record may start again.
void RecordStream::lose_inner(Finding fault, u64 inner_offset) {
  fault.place = {.offset = wrapper_offset_, .inner_offset = inner_offset};
  listener_->on_fault(fault);
  inner_.discard();
  inner_lost_ = true;
  lost_at_ = inner_offset;
  chunk_sound_ = false;
}

void RecordStream::finish_inner() {
  if (!decompressor_) return;
  std::optional<Finding> fault = decompressor_->inflater().finish();
  const std::string into = counted(inner_.carried().size(), "byte") + " into a record";
  if (fault && !inner_.carried().empty()) {
    fault->message += ", and what it yields ends " + into;
  } else if (!inner_.carried().empty()) {
    fault = Finding{.rule = "compressed.cut-record"_rule,
                    .message = "the decompressed data ends " + into,
                    .cause = "The producer did not compress the rest of it."};
  }
  if (!fault || inner_lost_) return;
  fault->place = {.offset = wrapper_offset_, .inner_offset = inner_.position()};
  listener_->on_fault(*fault);
}

}  // namespace perfref
