#include "perfref/rewrite/repair_unpacker.h"

namespace perfref {

bool Unpacker::add(const RawRecord& wrapper, bool is_cut) {
  // zstd keeps back all that a failing call has decoded, so each call is given little room.
  constexpr size_t kRoom = 16 * kKiB;
  if (!inflater_) {
    inflater_.emplace();
    scanner_.emplace(job_.metadata);
    room_.resize(kRoom);
  }
  wrapper_ = {.offset = wrapper.offset, .part = wrapper.part};
  Bytes chunk = chunk_of(wrapper, is_cut);
  if (is_interrupted_by(wrapper)) {
    if (inflater_->frame().has_checksum) {
      give_up_frame();
    } else {
      end_stream();
      note_joined(input_, wrapper_, job_.ledger);
    }
    lose_stream();
  }
  was_cut_ = is_cut;
  if (lost_) {
    const size_t skipped = std::min(as_text(chunk).find(kZstdMagic), chunk.size());
    drop(skipped, "compressed byte", "in the rest of a damaged zstd frame");
    chunk = chunk.subspan(skipped);
    if (chunk.empty()) return false;
    lost_ = false;
  }
  inflate(chunk);
  return !lost_;
}

bool Unpacker::is_interrupted_by(const RawRecord& wrapper) const {
  Cursor cursor(wrapper.body(), job_.metadata.order);
  if (wrapper.type == RecordType::compressed2) cursor.take(sizeof(u64));
  return inflater_ && inflater_->within_frame() && as_text(cursor.rest()).starts_with(kZstdMagic);
}

Bytes Unpacker::chunk_of(const RawRecord& wrapper, bool is_cut) {
  if (wrapper.type == RecordType::compressed) return wrapper.body();
  Cursor cursor(wrapper.body(), job_.metadata.order);
  const u64 size = cursor.read<u64>();
  Bytes rest = cursor.rest();
  const Bytes padding = rest.subspan(at_most(rest, size).size());
  if (is_cut || (size <= rest.size() && all_zero(padding))) return at_most(rest, size);
  // A compressed block never ends in a zero.
  for (int padded = 0; padded < 7 && !rest.empty() && rest.back() == 0; ++padded) {
    rest = rest.first(rest.size() - 1);
  }
  note_resized(input_, wrapper_, job_.ledger);
  return rest;
}

void Unpacker::inflate(Bytes chunk) {
  inflater_->start({chunk});
  for (u64 yield = 0; inflater_->busy();) {
    const Piece piece = inflater_->inflate(room_);
    take(piece.bytes, yield);
    yield += piece.bytes.size();
    if (!piece.fault || lost_) continue;
    if (piece.fault->rule == kSystemError) fail(*piece.fault);
    give_up_frame();
    lose_stream();
  }
}

void Unpacker::take(Bytes output, u64 earlier_yield) {
  const u64 of_frame = inflater_->frame().yield;
  const bool opens_frame = of_frame != 0 && of_frame <= output.size();
  if (opens_frame) {
    const size_t before = output.size() - of_frame;
    frame_ = {wrapper_.part, wrapper_.offset, earlier_yield + before};
    frame_start_ = position_ + waiting_.size() + before;
    if (job_.hindsight.failed_frames.contains(frame_)) {
      append(waiting_, output.first(before));
      give_up_frame();
      return lose_stream();
    }
  }
  append(waiting_, output);
  scan(false);
}

void Unpacker::scan(bool is_last) {
  Bytes ahead = waiting_;
  bool is_astray = false;
  while (!ahead.empty() && !is_astray) {
    Scanner::Step step = scanner_->next({ahead, is_last});
    if (step.kind == Scanner::Kind::needs_more) {
      doubts_ += step.size == Scanner::kLookahead ? 1 : 0;
      break;
    }
    // A frame may start within a record whose first part was lost. Any other damage in a frame
    // without a checksum shows that zstd is decoding the wrong bytes.
    const bool is_damage = step.kind >= Scanner::Kind::resized;
    const bool is_unproven = position_ >= frame_start_ && !inflater_->frame().has_checksum;
    is_astray = is_damage && ((is_unproven && position_ != restart_) || step.size > kMiB / 2);
    if (is_astray) step = {Scanner::Kind::gap, ahead.size()};
    pass_on(step);
    ahead = ahead.subspan(step.size);
    position_ += step.size;
  }
  waiting_.erase(waiting_.begin(), waiting_.end() - std::ssize(ahead));
  if (is_astray && !is_last) lose_stream();
}

void Unpacker::pass_on(Scanner::Step step) {
  RawRecord& record = step.record;
  record.compressed = true;
  record.offset = wrapper_.offset;
  record.inner_offset = position_;
  record.part = wrapper_.part;
  if (step.kind == Scanner::Kind::gap || step.kind == Scanner::Kind::cut_wrapper) {
    return job_.ledger.count(Effect::dropped, step.size, "decompressed byte", "in no whole record",
                             place_in(input_, record));
  }
  if (step.kind == Scanner::Kind::resized) note_resized(input_, record, job_.ledger);
  ++records_;
  doubts_ += step.kind != Scanner::Kind::record || goes_back_in_time(record) ? 1 : 0;
  job_.consumer.add_record(record);
  if (!is_kernel_record(record.type)) job_.consumer.add_payload({});
}

// One ring's records are in time order, but for those that an interrupt has overtaken.
bool Unpacker::goes_back_in_time(const RawRecord& record) {
  constexpr u64 kLongestOvertaking = 1'000'000;
  const std::optional<u64> time = job_.metadata.time_of(record);
  return time && saturating_add(*time, kLongestOvertaking) < std::exchange(time_, *time);
}

void Unpacker::miss_chunk() {
  if (!inflater_) return;
  if (inflater_->within_frame() && inflater_->frame().has_checksum) give_up_frame();
  lose_stream();
}

void Unpacker::finish() {
  if (!inflater_) return;
  if (inflater_->within_frame() && inflater_->frame().has_checksum &&
      inflater_->frame().yield != 0) {
    job_.ledger.note(Effect::remains, "the records of a zstd frame that ends before its checksum",
                     place_in(input_, wrapper_));
  }
  end_stream();
  scan(true);
}

void Unpacker::end_stream() {
  const std::optional<Finding> fault = inflater_->finish();
  if (was_cut_ || (fault && fault->rule == "compressed.cut-block"_rule)) {
    drop(1, "zstd block", "cut short");
  }
}

void Unpacker::give_up_frame() {
  const Inflater::Frame& frame = inflater_->frame();
  if (frame.has_checksum) {
    if (frame.yield != 0) job_.hindsight.failed_frames.insert(frame_);
    return drop(1, "zstd frame", "with a checksum that does not vouch for its content");
  }
  drop(1, "zstd frame", "from the first block that does not decode");
  if (frame.yield == 0) return;
  job_.ledger.note(Effect::remains,
                   "the earlier records of a damaged zstd frame, which has no checksum for them");
}

// What is waiting can no longer be completed.
void Unpacker::lose_stream() {
  scan(true);
  inflater_->lose_stream();
  scanner_.emplace(job_.metadata);
  lost_ = true;
  ++doubts_;
  restart_ = position_;
}

void Unpacker::drop(u64 count, const char* noun, const char* text) {
  job_.ledger.count(Effect::dropped, count, noun, text, place_in(input_, wrapper_));
}

}  // namespace perfref
