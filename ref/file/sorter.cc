#include "perfref/file/sorter.h"

#include "perfref/base/result.h"

namespace perfref {
namespace {

constexpr size_t kWindow = 32 * kKiB;
constexpr size_t kHugePage = 2 * kMiB;

template <class Label>
Label label_at(const u8* from) {
  Label label{};
  std::memcpy(&label, from, sizeof label);
  return label;
}

}  // namespace

bool Sorter::later(const Run& a, const Run& b) {
  return std::pair(a.head.time, a.head.number) > std::pair(b.head.time, b.head.number);
}

Bytes Sorter::stored(const Entry& entry) {
  return {entry.start, sizeof(Label) + label_at<Label>(entry.start).size};
}

void Sorter::add(u64 time, const RawRecord& record) {
  if (taken_ != 0) forget_taken();
  const size_t size = sizeof(Label) + record.bytes.size();
  if (slabs_.empty() || slabs_.back().used + size > slabs_.back().memory.bytes().size()) {
    make_room(size);
  }
  const Label label{time,
                    record.number,
                    record.offset,
                    record.inner_offset,
                    static_cast<u32>(record.bytes.size()),
                    static_cast<u32>(record.part),
                    record.type,
                    record.misc,
                    record.compressed};
  Slab& slab = slabs_.back();
  u8* start = &slab.memory.bytes()[slab.used];
  entries_.push_back({time, start, &slab});
  std::memcpy(start, &label, sizeof label);
  std::ranges::copy(record.bytes, start + sizeof label);
  slab.used += size;
  ++slab.waiting;
}

// Leaves an empty slab at the end.
void Sorter::make_room(size_t size) {
  const size_t capacity = std::max(size, std::min(kHugePage, budget_ / 4));
  auto slab = std::ranges::find(slabs_, 0U, &Slab::waiting);
  if (slab == slabs_.end() && held_ + capacity > budget_ && !entries_.empty()) {
    spill();
    slab = slabs_.begin();
  }
  if (slab == slabs_.end()) slab = slabs_.emplace(slab);
  if (const size_t had = slab->memory.bytes().size(); had < capacity) {
    slab->memory = Mapping(capacity);
    held_ += capacity - had;
  }
  slab->used = 0;
  slabs_.splice(slabs_.end(), slabs_, slab);
}

// Each ring's records are in order already, so this merges neighbouring stretches until one is
// left.
void Sorter::sort() {
  forget_taken();
  const auto earlier = [](const Entry& a, const Entry& b) { return a.time < b.time; };
  while (!std::ranges::is_sorted(entries_, earlier)) {
    merged_.resize(entries_.size());
    auto out = merged_.begin();
    for (auto first = entries_.begin(); first != entries_.end();) {
      const auto middle = std::is_sorted_until(first, entries_.end(), earlier);
      const auto last = std::is_sorted_until(middle, entries_.end(), earlier);
      out = std::merge(first, middle, middle, last, out, earlier);
      first = last;
    }
    entries_.swap(merged_);
  }
}

void Sorter::release(u64 time) {
  sort();
  limit_ = time;
}

void Sorter::forget_taken() {
  entries_.erase(entries_.begin(), entries_.begin() + static_cast<std::ptrdiff_t>(taken_));
  taken_ = 0;
}

void Sorter::spill() {
  if (!scratch_) scratch_ = Descriptor::scratch_file();
  if (runs_.empty()) scratch_size_ = 0;
  const auto sink = file_sink(Descriptor::duplicate(scratch_.get()), "a scratch file");
  Run run{.next = scratch_size_};
  sort();
  spare_.clear();
  for (const Entry& entry : entries_) {
    append(spare_, stored(entry));
    if (spare_.size() < 8 * kWindow && &entry != &entries_.back()) continue;
    sink->write(scratch_size_, spare_);
    scratch_size_ += spare_.size();
    spare_.clear();
  }
  entries_.clear();
  for (Slab& slab : slabs_) slab.waiting = 0;

  scratch_source_ = file_source(Descriptor::duplicate(scratch_.get()), "a scratch file");
  run.end = scratch_size_;
  load_head(run);
  runs_.push_back(std::move(run));
  std::push_heap(runs_.begin(), runs_.end(), later);
}

// Brings the record at the run's position wholly into its window. False at the run's end.
bool Sorter::load_head(Run& run) {
  const auto hold = [&](size_t size) {
    if (run.window.size() - run.position >= size) return;
    run.window.erase(run.window.begin(), run.window.begin() + static_cast<std::ptrdiff_t>(
                                                                  std::exchange(run.position, 0)));
    const u64 count =
        std::min<u64>(std::max(size, kWindow) - run.window.size(), run.end - run.next);
    append(run.window, scratch_source_->read(run.next, static_cast<size_t>(count)));
    run.next += count;
    if (run.window.size() < size) fail_system("read a scratch file", EIO);
  };
  if (run.position == run.window.size() && run.next == run.end) return false;
  hold(sizeof(Label));
  run.head = label_at<Label>(&run.window[run.position]);
  hold(sizeof(Label) + run.head.size);
  return true;
}

const RawRecord* Sorter::take_from_runs() {
  std::pop_heap(runs_.begin(), runs_.end(), later);
  Run& run = runs_.back();
  const Bytes bytes = Bytes(run.window).subspan(run.position + sizeof(Label), run.head.size);
  spare_.assign(bytes.begin(), bytes.end());
  current_ = run.head.of(spare_);
  run.position += sizeof(Label) + run.head.size;
  if (load_head(run)) {
    std::push_heap(runs_.begin(), runs_.end(), later);
  } else {
    runs_.pop_back();
  }
  return &current_;
}

const RawRecord* Sorter::take() {
  const bool in_memory = taken_ < entries_.size() && entries_[taken_].time <= limit_;
  // Whatever is on disk came first, so it wins a tie.
  if (!runs_.empty() && runs_.front().head.time <= (in_memory ? entries_[taken_].time : limit_)) {
    return take_from_runs();
  }
  if (!in_memory) return nullptr;
  const Entry& entry = entries_[taken_++];
  --entry.slab->waiting;
  current_ = label_at<Label>(entry.start).of(stored(entry).subspan(sizeof(Label)));
  return &current_;
}

}  // namespace perfref
