#pragma once

#include <list>

#include "perfref/file/sink.h"
#include "perfref/format/raw_record.h"

namespace perfref {

// Holds copies of records, and gives them back by time, then by number. Whatever exceeds its budget
// goes to a scratch file in sorted runs. It throws a Failure if that file cannot be used.
class Sorter {
 public:
  explicit Sorter(size_t budget) : budget_(budget) {}

  void add(u64 time, const RawRecord& record);

  // Makes the records up to this time available. All of them must be taken before the next `add`.
  void release(u64 time);
  const RawRecord* take();

 private:
  // Stored in front of a record's bytes, in memory and on disk.
  struct Label {
    u64 time;
    u64 number;
    u64 offset;
    u64 inner_offset;
    u32 size;
    u32 part;
    RecordType type;
    u16 misc;
    bool compressed;

    [[nodiscard]] RawRecord of(Bytes bytes) const {
      return {type, misc, compressed, bytes, number, offset, inner_offset, part};
    }
  };

  // A record stays where it was put. A slab is used again once all that it held is taken.
  struct Slab {
    Mapping memory;
    size_t used = 0;
    size_t waiting = 0;
  };

  struct Entry {
    u64 time;
    const u8* start;
    Slab* slab;
  };

  struct Run {
    Label head{};
    u64 next = 0;  // The part of the scratch file that is still to be read.
    u64 end = 0;
    Buffer window;
    size_t position = 0;  // Of the head, in the window.
  };

  static bool later(const Run& a, const Run& b);
  static Bytes stored(const Entry& entry);
  void make_room(size_t size);
  void sort();
  void spill();
  void forget_taken();
  bool load_head(Run& run);
  const RawRecord* take_from_runs();

  size_t budget_;
  std::list<Slab> slabs_;  // The last is being filled.
  size_t held_ = 0;        // Their capacity.
  Buffer spare_;
  std::vector<Entry> entries_;  // Equal times keep the order in which they were added.
  std::vector<Entry> merged_;
  size_t taken_ = 0;
  u64 limit_ = 0;
  RawRecord current_;

  Descriptor scratch_;
  u64 scratch_size_ = 0;
  std::unique_ptr<Source> scratch_source_;
  std::vector<Run> runs_;  // A heap.
};

}  // namespace perfref
