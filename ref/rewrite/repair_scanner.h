// Tells records from damage, and finds the framing again after it.
//
// No byte marks the start of a record, so the evidence is that its fields fill its size exactly,
// and that its size leads to another record.
#pragma once

#include "perfref/format/record_decoder.h"

namespace perfref {

// Whether the bytes start with a header of a known type and a possible size.
bool opens_known_record(Bytes bytes, const Metadata& metadata);

class Scanner {
 public:
  // How much it wants to see before it judges damage, if there is that much.
  static constexpr size_t kLookahead = kMiB;

  struct Window {
    Bytes bytes;
    bool is_last = false;
    u64 payload_room = 0;  // How far from its start a payload may reach.
  };

  enum class Kind : u8 {
    needs_more,  // The window must hold at least `size` bytes.
    record,
    odd_record,   // Its size leads on, but its type is unknown or its fields do not suit it.
    resized,      // It is whole but for its size, which could be derived.
    cut_wrapper,  // The bytes end within a compressed record, whose start is still of use.
    gap,
  };

  struct Step {
    Kind kind = Kind::gap;
    size_t size = 0;
    RawRecord record;  // Lasts until the next call. A compressed one keeps its wrong size.
  };

  explicit Scanner(const Metadata& metadata) : metadata_(metadata), decoder_(metadata) {}

  // What the window, which is not empty, starts with.
  Step next(const Window& window);

 private:
  enum class Fit : u8 { none, partial, loose, exact };

  struct Sight {
    Fit fit = Fit::none;
    bool is_known = false;
    size_t size = 0;  // As declared.
    u64 end = 0;      // With its payload.
    RawRecord record;
  };

  // How the body of a type's latest record starts and ends.
  struct Ends {
    u64 first = 0;
    u64 last = 0;
    size_t last_run = 7;  // How many times its last byte repeats.
  };

  Sight look(u64 at);
  bool is_exact(const RawRecord& record);
  [[nodiscard]] bool leads_on(u64 at) const;
  std::optional<size_t> find_records(size_t from, size_t limit, u64 must_reach);
  Step judge_damage(const Sight& sight);
  std::optional<Step> resize_wrapper(const Sight& sight, std::optional<size_t> resumes);
  std::optional<Step> resize(const Sight& sight, size_t size);
  [[nodiscard]] bool ends_unharmed(const Sight& sight, std::optional<size_t> resumes) const;
  Step accept(Kind kind, const RawRecord& record);
  Step skip(size_t size, bool goes_on);

  const Metadata& metadata_;
  RecordDecoder decoder_;
  Window window_;
  bool searching_ = false;  // The window starts within a gap.
  Buffer mended_;
  std::array<Ends, static_cast<size_t>(RecordType::callchain_deferred) + 1> ends_;
};

}  // namespace perfref
