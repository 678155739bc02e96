#include "perfref/rewrite/repair_salvage.h"

#include "perfref/rewrite/repair_streams.h"

namespace perfref {
namespace {

using Verdict = Scanner::Kind;

class FileSalvager {
 public:
  FileSalvager(const Input& input, size_t part, Source& source, Section range, const Salvage& job)
      : input_(input),
        part_(part),
        source_(source),
        position_(range.offset),
        end_(range.end()),
        job_(job),
        scanner_(job.metadata),
        streams_(input, job) {}

  void run() {
    while (position_ < end_) {
      if (ahead_.size() < Scanner::kLookahead && !sees_end()) fill(0);
      Scanner::Step step = scanner_.next({ahead_, sees_end(), end_ - position_});
      if (step.kind == Verdict::needs_more) {
        fill(step.size);
        continue;
      }
      step.record.offset = position_;
      step.record.part = part_;
      advance(step.size);
      if (step.kind == Verdict::gap) {
        take_gap(step);
      } else {
        take_record(step);
      }
    }
    streams_.finish();
    job_.meter.advance(unreported_);
  }

 private:
  [[nodiscard]] bool sees_end() const { return position_ + ahead_.size() == end_; }

  void fill(size_t least) {
    const u64 size = std::min<u64>(least + 4 * Scanner::kLookahead, end_ - position_);
    block_ = source_.read(position_, size);
    if (block_.size() < size) fail(kSystemError, "the input became shorter while it was read");
    ahead_ = block_;
  }

  void advance(size_t size) {
    ahead_ = ahead_.subspan(size);
    position_ += size;
    unreported_ += size;
    if (unreported_ >= kMiB) job_.meter.advance(std::exchange(unreported_, 0));
  }

  void take_gap(const Scanner::Step& step) {
    const bool is_tail = position_ == end_;
    job_.ledger.count(Effect::dropped, step.size, "byte",
                      is_tail ? "after the last whole record" : "of damage between records",
                      place_in(input_, step.record));
    if (step.size > RecordHeader::kSize && !is_tail) streams_.miss_chunk();
  }

  void take_record(const Scanner::Step& step) {
    const RawRecord& record = step.record;
    job_.consumer.add_record(record);
    bool is_borne_out = true;
    if (is_compressed_record(record.type)) {
      is_borne_out = streams_.add(record, step.kind == Verdict::cut_wrapper);
    } else if (step.kind == Verdict::odd_record) {
      streams_.miss_chunk();  // It may be a compressed record whose type is damaged.
    }
    if (step.kind == Verdict::resized && is_borne_out) note_resized(input_, record, job_.ledger);
    if (!is_kernel_record(record.type)) copy_payload(payload_size(record, job_.metadata.context()));
  }

  void copy_payload(u64 size) {
    while (size > 0 && position_ < end_) {
      if (ahead_.empty()) fill(0);
      const Bytes piece = at_most(ahead_, size);
      job_.consumer.add_payload(piece);
      advance(piece.size());
      size -= piece.size();
    }
    job_.consumer.add_payload({});
  }

  const Input& input_;
  size_t part_;
  Source& source_;
  u64 position_;
  u64 end_;
  const Salvage& job_;
  Scanner scanner_;
  Streams streams_;
  Buffer block_;
  Bytes ahead_;  // From the position on.
  u64 unreported_ = 0;
};

}  // namespace

void salvage(const Input& input, Section data, const Salvage& job) {
  FileSalvager(input, 0, *input.main, data, job).run();
  for (size_t i = 0; i < input.parts.size(); ++i) {
    const std::unique_ptr<Source> part = input.parts[i].open();
    FileSalvager(input, i + 1, *part, {0, input.parts[i].size}, job).run();
  }
}

void note_joined(const Input& input, const RawRecord& wrapper, Ledger& ledger) {
  ledger.count(Effect::rebuilt, 1, "zstd stream", "joined to another", place_in(input, wrapper));
}

void note_resized(const Input& input, const RawRecord& record, Ledger& ledger) {
  ledger.count(Effect::rebuilt, 1, "record size", "from the record's content and what follows it",
               place_in(input, record));
}

}  // namespace perfref
