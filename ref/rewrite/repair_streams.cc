#include "perfref/rewrite/repair_streams.h"

namespace perfref {

bool Streams::add(const RawRecord& wrapper, bool is_cut) {
  choose_stream(wrapper);
  if (streams_.size() > 1 && !streams_.front().is_interrupted_by(wrapper)) {
    try_out(wrapper, is_cut);
    return true;
  }
  turn_ += wrapper.bytes.size();
  return streams_.front().add(wrapper, is_cut);
}

void Streams::choose_stream(const RawRecord& wrapper) {
  constexpr u64 kFullTurn = 2 * kMiB;
  const bool starts_stream = streams_.front().is_interrupted_by(wrapper);
  if (turn_ >= kFullTurn) {
    streams_.splice(streams_.end(), streams_, streams_.begin());
    if (starts_stream) {
      streams_.emplace_front(input_, job_);
      note_joined(input_, wrapper, job_.ledger);
    }
  }
  if (turn_ >= kFullTurn || starts_stream) {
    turn_ = 0;
    unproven_.clear();
  }
  for (size_t ends = job_.hindsight.stream_ends.count({wrapper.part, wrapper.offset});
       ends > 0 && streams_.size() > 1; --ends) {
    end_stream();
    unproven_.clear();
    job_.ledger.count(Effect::rebuilt, 1, "end", "of a joined zstd stream, by trial",
                      place_in(input_, wrapper));
  }
}

// A block may span several records, and fails only at the last of them.
void Streams::try_out(const RawRecord& wrapper, bool is_cut) {
  constexpr size_t kMostUnproven = 8;
  if (unproven_.size() == kMostUnproven) unproven_.erase(unproven_.begin());
  unproven_.push_back({wrapper, Buffer(wrapper.bytes.begin(), wrapper.bytes.end())});
  for (size_t first = unproven_.size() - 1;; first = 0) {
    Unpacker& stream = streams_.front();
    const u64 records = stream.records();
    const u64 doubts = stream.doubts();
    for (Held& held : std::span(unproven_).subspan(first)) {
      held.wrapper.bytes = held.bytes;
      stream.add(held.wrapper, is_cut && &held == &unproven_.back());
      turn_ += held.bytes.size();
    }
    if (stream.doubts() == doubts || streams_.size() == 1) {
      if (stream.records() != records) unproven_.clear();
      return;
    }
    job_.hindsight.stream_ends.emplace(wrapper.part, unproven_.front().wrapper.offset);
    end_stream();
  }
}

void Streams::end_stream() {
  streams_.front().finish();
  streams_.pop_front();
  turn_ = 0;
}

void Streams::finish() {
  while (!streams_.empty()) end_stream();
}

}  // namespace perfref
