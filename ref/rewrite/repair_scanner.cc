#include "perfref/rewrite/repair_scanner.h"

#include "perfref/check/causes.h"

namespace perfref {
namespace {

constexpr size_t kHeaderSize = RecordHeader::kSize;

bool is_known(RecordType type, const Metadata& metadata) {
  return !is_impossible(type) && record_kinds(metadata.dialect_of(type)).by_id(type) != nullptr;
}

bool has_usual_misc(const RawRecord& record) {
  if (!is_kernel_record(record.type)) {
    return record.misc == 0 || record.type == RecordType::header_build_id;
  }
  return (record.misc & misc::kUndefined) == 0 && record.cpu_mode() <= CpuMode::guest_user;
}

// Small numbers and addresses have top bits that are all alike, which noise seldom has.
bool looks_like_field(u64 word, u64 earlier) {
  const u64 top = word >> 48;
  return top == 0 || top == UINT16_MAX || top == earlier >> 48;
}

constexpr u64 filled_with(u8 byte) { return byte * u64{0x0101010101010101}; }
constexpr bool is_wiped(u64 word) { return word == filled_with(static_cast<u8>(word)); }

size_t trailing_run(Bytes record, u8 byte) {
  const size_t other = as_text(record).find_last_not_of(static_cast<char>(byte));
  return record.size() - (other + 1);
}

u64 last_word(Bytes record) { return load<u64>(record.last<8>().data(), ByteOrder::little); }

}  // namespace

bool opens_known_record(Bytes bytes, const Metadata& metadata) {
  if (bytes.size() < kHeaderSize) return false;
  const RecordHeader header = read_header(bytes, metadata.order);
  return is_known(header.type, metadata) &&
         header.full_size(metadata.dialect_of(header.type)) >= kHeaderSize;
}

Scanner::Step Scanner::next(const Window& window) {
  window_ = window;
  const Sight sight = searching_ ? Sight() : look(0);
  if (sight.fit == Fit::partial && !window.is_last) return {Kind::needs_more, sight.size};
  if (sight.fit >= Fit::loose && leads_on(sight.end)) {
    if (sight.fit == Fit::exact) return accept(Kind::record, sight.record);
    // A size that is too large, or noise that passes for a header, may end where a record does.
    const auto inside = find_records(kHeaderSize, sight.size, sight.size);
    if (!inside) return accept(Kind::odd_record, sight.record);
    return resize(sight, *inside).value_or(skip(*inside, false));
  }
  if (!window.is_last && window.bytes.size() < kLookahead) return {Kind::needs_more, kLookahead};
  return judge_damage(sight);
}

Scanner::Sight Scanner::look(u64 at) {
  if (at + kHeaderSize > window_.bytes.size()) return {.fit = Fit::partial, .size = kHeaderSize};
  const Bytes rest = window_.bytes.subspan(at);
  const RecordHeader header = read_header(rest, metadata_.order);
  Sight sight{.is_known = is_known(header.type, metadata_),
              .size = header.full_size(metadata_.dialect_of(header.type)),
              .record = {header.type, header.misc}};
  sight.end = at + sight.size;
  sight.record.bytes = at_most(rest, sight.size);
  if (is_impossible(header.type) || sight.size < kHeaderSize ||
      sight.size > limits::kWideRecordBytes) {
    return sight;
  }
  if (sight.size > rest.size()) {
    sight.fit = Fit::partial;
    return sight;
  }
  if (const u64 payload = payload_size(sight.record, metadata_.context()); payload != 0) {
    if (saturating_add(sight.end, payload) > window_.payload_room) return sight;
    sight.end += payload;
  }
  sight.fit = sight.is_known && is_exact(sight.record) ? Fit::exact : Fit::loose;
  return sight;
}

bool Scanner::is_exact(const RawRecord& record) {
  if (simpleperf::is_wide(static_cast<u32>(record.type))) return true;
  const Event* event = metadata_.context(record).event;
  if (metadata_.is_stray(record, event)) return false;
  const Record* decoded = has_usual_misc(record) ? decoder_.decode(record, event) : nullptr;
  if (decoded == nullptr || !decoder_.terminated()) return false;
  return !decoded->extra || is_explained(record, *decoded->extra, metadata_);
}

// A type may be unknown because it is new. If so, a known one follows before long.
bool Scanner::leads_on(u64 at) const {
  constexpr int kLongestRun = 16;
  const Bytes bytes = window_.bytes;
  for (int run = 0; run < kLongestRun && at + kHeaderSize <= bytes.size(); ++run) {
    const Bytes rest = bytes.subspan(at);
    if (opens_known_record(rest, metadata_)) return true;
    const RecordHeader header = read_header(rest, metadata_.order);
    if (is_impossible(header.type) || header.size < kHeaderSize) return false;
    at += header.size;
  }
  return at <= bytes.size() || !window_.is_last;
}

// The first place where two exact records follow each other, or one ends the bytes. A stack dump
// may hold copies of records, so a run within a record counts only if it leads out of that record.
std::optional<size_t> Scanner::find_records(size_t from, size_t limit, u64 must_reach) {
  const Bytes bytes = window_.bytes;
  for (size_t at = from; at < limit; ++at) {
    if (!opens_known_record(bytes.subspan(at), metadata_)) continue;
    Sight sight = look(at);
    const bool is_sample = sight.record.type == RecordType::sample;
    u64 end = at;
    size_t count = 0;
    for (; sight.fit == Fit::exact; sight = look(end)) {
      end = sight.end;
      if (++count >= 2 && end >= must_reach) return at;
    }
    const bool ends_bytes =
        sight.fit == Fit::partial && (sight.is_known || end + kHeaderSize > bytes.size());
    if (count != 0 && ends_bytes && (count >= 2 || is_sample || end == bytes.size())) return at;
    if (count >= 2) at = end - 1;
  }
  return std::nullopt;
}

Scanner::Step Scanner::judge_damage(const Sight& sight) {
  const size_t size = window_.bytes.size();
  const size_t limit = window_.is_last ? size : size - 2 * (RecordHeader::kLargestRecord + 1);
  const RecordType type = sight.record.type;
  const bool may_hold_copies = type == RecordType::sample || is_compressed_record(type);
  const std::optional<size_t> resumes =
      sight.is_known ? find_records(kHeaderSize, limit, may_hold_copies ? sight.size : 0)
                     : find_records(searching_ ? 0 : 1, limit, 0);
  if (is_compressed_record(type)) {
    if (const std::optional<Step> step = resize_wrapper(sight, resumes)) return *step;
  } else if (resumes || (window_.is_last && type == RecordType::sample)) {
    if (const std::optional<Step> step = resize(sight, resumes.value_or(size))) return *step;
  }
  if (sight.fit == Fit::exact && resumes.value_or(SIZE_MAX) >= sight.end &&
      ends_unharmed(sight, resumes)) {
    return accept(Kind::record, sight.record);
  }
  return skip(resumes.value_or(limit), !resumes && !window_.is_last);
}

// zstd has the last word on whether the new size is right.
std::optional<Scanner::Step> Scanner::resize_wrapper(const Sight& sight,
                                                     std::optional<size_t> resumes) {
  const Bytes bytes = window_.bytes;
  RawRecord record = sight.record;
  record.bytes = bytes.first(resumes.value_or(bytes.size()));
  const size_t size = record.bytes.size();
  if (!resumes && !window_.is_last) return std::nullopt;
  // A block that zstd could not shrink holds records as they are, but never a compressed one.
  const auto is_outer = [&](size_t at) {
    if (look(at).record.type == RecordType::finished_round) at += kHeaderSize;
    return at == bytes.size() || is_compressed_record(look(at).record.type);
  };
  if (sight.fit == Fit::partial && !(resumes && is_outer(*resumes))) {
    return Step{Kind::cut_wrapper, bytes.size(), sight.record};
  }
  bool agrees = sight.size < kHeaderSize || size < sight.size;
  if (record.type == RecordType::compressed2) {
    agrees = is_exact(record);
  } else if (resumes && size > sight.size + kHeaderSize) {
    // What follows the declared end is more of this record, unless it is another or was wiped.
    const u8* after = &bytes[sight.size];
    agrees |= !is_known(load<RecordType>(after, metadata_.order), metadata_) &&
              !is_wiped(load<u64>(after, metadata_.order));
  }
  return agrees ? std::optional(Step{Kind::resized, size, record}) : std::nullopt;
}

// Damage that starts in the size may go on into the fields, and then shows in the first of them.
std::optional<Scanner::Step> Scanner::resize(const Sight& sight, size_t size) {
  RawRecord record = sight.record;
  const bool is_marker = record.type == RecordType::finished_round && size == kHeaderSize;
  const bool has_fields = is_kernel_record(record.type) && !metadata_.events.empty();
  if (!(has_fields || is_marker) || size > RecordHeader::kLargestRecord || size % 8 != 0 ||
      size == sight.size) {
    return std::nullopt;
  }
  mended_.assign(window_.bytes.data(), window_.bytes.data() + size);
  store(&mended_[offsetof(RecordHeader, size)], static_cast<u16>(size), metadata_.order);
  record.bytes = mended_;
  if (!is_exact(record)) return std::nullopt;
  if (is_marker) return Step{Kind::resized, size, record};
  const u64 first = Cursor(record.body(), metadata_.order).read<u64>();
  if (is_wiped(first) || !looks_like_field(first, ends_[static_cast<size_t>(record.type)].first)) {
    return std::nullopt;
  }
  return accept(Kind::resized, record);
}

// Damage that has reached the next header may have started earlier, and then it shows in the last
// bytes of this record. They are held against those of the last record of the same type.
bool Scanner::ends_unharmed(const Sight& sight, std::optional<size_t> resumes) const {
  if (!is_kernel_record(sight.record.type)) return true;
  const Bytes after = window_.bytes.subspan(sight.size);
  const RecordHeader next = read_header(after, metadata_.order);
  const RecordType low_half{static_cast<u32>(next.type) & UINT16_MAX};
  if (is_known(low_half, metadata_) || sight.size + next.size == resumes) return true;
  const Ends& earlier = ends_[static_cast<size_t>(sight.record.type)];
  const u8 fill = after[0];
  if (static_cast<u32>(next.type) == static_cast<u32>(filled_with(fill))) {
    return trailing_run(sight.record.bytes, fill) <=
           (earlier.last >> 56 == fill ? earlier.last_run : 0);
  }
  // Noise has few zeros. With more, these are fields of another record, and bytes were lost.
  const bool is_spliced = std::ranges::count(after.first(kHeaderSize), 0) >= 2;
  return !resumes || (!is_spliced && looks_like_field(last_word(sight.record.bytes), earlier.last));
}

Scanner::Step Scanner::accept(Kind kind, const RawRecord& record) {
  if (is_kernel_record(record.type)) {
    ends_[static_cast<size_t>(record.type)] = {Cursor(record.body(), metadata_.order).read<u64>(),
                                               last_word(record.bytes),
                                               trailing_run(record.bytes, record.bytes.back())};
  }
  return {kind, record.bytes.size(), record};
}

Scanner::Step Scanner::skip(size_t size, bool goes_on) {
  searching_ = goes_on;
  return {Kind::gap, size};
}

}  // namespace perfref
