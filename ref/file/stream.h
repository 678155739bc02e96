#pragma once

#include "perfref/file/block_reader.h"
#include "perfref/file/decompressor.h"
#include "perfref/file/framer.h"
#include "perfref/file/listener.h"

namespace perfref {

// The records of one file. Each compressed record is followed by those that end within it.
class RecordStream {
 public:
  // Why the bytes stop, which decides whether stopping within a record is a fault of its own.
  enum class End : u8 { of_section, of_input, cut_off };

  struct Range {
    u64 start = 0;
    u64 end = UINT64_MAX;
    End reason = End::of_input;
  };

  RecordStream(Source& source, Range range, const Metadata& metadata, Listener& listener);

  // Sets all but the record's number and part. False at the end, or once the framing is lost.
  bool next(RawRecord& record);

  // The same for the usual record, which needs no reading or unwrapping. False for any other.
  bool next_is_usual(RawRecord& record) {
    if (payload_left_ != 0 || !(unwrapping_ ? inner_ : outer_).next_is_usual(record)) return false;
    place(record);
    return true;
  }

  // The next piece of what follows the last record outside its size. Empty at its end.
  Bytes next_payload();

  void end_differently(u64 end, End reason) { range_ = {range_.start, end, reason}; }

  // Where the last whole record ended, once there are no more.
  [[nodiscard]] u64 end_of_records() const { return end_of_records_; }

 private:
  void place(RawRecord& record) const {
    const u64 start = (unwrapping_ ? inner_ : outer_).position() - record.bytes.size();
    record.compressed = unwrapping_;
    record.offset = unwrapping_ ? wrapper_offset_ : start;
    record.inner_offset = unwrapping_ ? start : 0;
  }

  [[nodiscard]] Finding bad_size(const Framer& framer) const;
  bool read_block();
  void skip_payload();
  bool frame_outer(RawRecord& record);
  bool look_into(RawRecord& record);
  bool finish(bool framing_holds);
  void report_cut_record();

  void unwrap(RawRecord& wrapper);
  [[nodiscard]] std::optional<Bytes> chunk_of(const RawRecord& wrapper) const;
  [[nodiscard]] std::vector<Bytes> chunks_ahead(Bytes first) const;
  bool frame_inner(RawRecord& record);
  void take_piece();
  void look_into_inner(const RawRecord& record);
  void lose_inner(Finding fault, u64 inner_offset);
  void finish_inner();

  Range range_;
  const Metadata* metadata_;
  Listener* listener_;

  BlockReader blocks_;
  Framer outer_;
  bool ended_ = false;
  u64 end_of_records_ = 0;
  u64 payload_left_ = 0;
  u64 payload_owner_ = 0;

  Framer inner_;
  bool unwrapping_ = false;
  bool inner_lost_ = false;
  u64 lost_at_ = 0;
  bool chunk_done_ = false;
  bool chunk_sound_ = false;
  u64 wrapper_offset_ = 0;
  ChunkSummary chunk_;
  std::unique_ptr<Decompressor> decompressor_;  // Made on first use. Reads from `blocks_`.
};

}  // namespace perfref
