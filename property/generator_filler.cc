#include "property/generator_filler.h"

namespace perfref::generator {
namespace {

struct Range {
  Name name;
  u64 least;
  u64 most;
  u64 step = 1;
};

// The fields that the format restricts, or that decide how much follows them.
constexpr auto kRanges = std::to_array<Range>({
    {"big_endian", 0, 1},
    {"bits", 0, 300},
    {"build_id_size", 0, kBuildIdRoom},
    {"form", 0, 2},
    {"format", 0, 2},
    {"kind", 0, 3},
    {"payload_size", 0, 512, 8},
    {"predicate_count", 0, 3},
    {"predicate_qwords", 0, 2},
    {"prot", 0, 7},
    {"schedstat_version", 15, 17},
    {"time_enabled", 1 << 16, UINT64_MAX},
    {"time_running", 0, 1 << 16},
    {"vector_count", 0, 3},
    {"vector_qwords", 0, 4},
    {"word_size", 4, 8, 4},
});

// What JSON must escape, a character of two bytes, and a byte that is never in UTF-8.
constexpr std::string_view kOddLetters = "a \"\\\n\x01\xc3\xa9\xff";

}  // namespace

u64 Filler::number(Name name, size_t width) {
  if (const auto pinned = pinned_.find(name); pinned != pinned_.end()) return pinned->second;
  if (name.starts_with("reserved")) return 0;
  for (const Range& range : kRanges) {
    if (range.name != name) continue;
    return range.least + range.step * choices.up_to((range.most - range.least) / range.step);
  }
  const u64 most = UINT64_MAX >> (64 - 8 * width);
  if (choices.one_in(8)) return choices.one_of<u64>({most, most / 2, most / 2 + 1});
  return choices.up_to(choices.one_of<u64>({1, UINT8_MAX, most, most}));
}

// The opaque fields of a sample leave the next one aligned, and a group has at least its leader.
u64 Filler::length(Name name) {
  if (const auto pinned = pinned_.find(name); pinned != pinned_.end()) return pinned->second;
  const u64 chosen = choices.up_to(5);
  if (name == "members") return 1 + chosen;
  if (name == "raw") return sizeof(u32) + 8 * chosen;
  return name == "data" || name == "aux" ? 8 * chosen : chosen;
}

bool Filler::varies(Name name) {
  if (const auto pinned = pinned_.find(name); pinned != pinned_.end()) return pinned->second != 0;
  return name != "opaque" && name != "empty" && choices.one_in(3);
}

size_t Filler::size_of(Name name, Extent extent) {
  return static_cast<size_t>(extent.open ? length(name) : extent.count);
}

Words Filler::keep(const std::vector<u64>& words) {
  Buffer& bytes = storage_.emplace_back(words.size() * sizeof(u64));
  for (size_t i = 0; i < words.size(); ++i) {
    store(&bytes[i * sizeof(u64)], words[i], ByteOrder::native);
  }
  return {bytes, ByteOrder::native};
}

Words Filler::callchain(size_t size) {
  std::vector<u64> entries(size);
  for (u64& entry : entries) {
    entry = choices.one_in(4)
                ? static_cast<u64>(choices.one_of({ChainMarker::user, ChainMarker::kernel}))
                : choices.up_to(INT64_MAX);
  }
  return keep(entries);
}

void Filler::items(Name name, Words& words, Extent extent) {
  std::vector<u64> chosen(size_of(name, extent));
  if (name == "callchain") {
    words = callchain(chosen.size());
    return;
  }
  for (u64& word : chosen) field({}, word);
  words = keep(chosen);
}

// Only an array of characters has a fixed size. Any other count is worked out again on encoding.
void Filler::text(Name name, Text& text, size_t unit, Extent extent) {
  if (name == "cpus" || name == "cpulist") {
    text = "0-" + std::to_string(choices.index(std::max<u32>(context.cpus_available, 1)));
    return;
  }
  const bool is_array = !extent.open && unit > 1 && extent.count == unit;
  // Lengths around a multiple of the unit decide whether the NUL needs a unit of its own.
  auto size = static_cast<size_t>(choices.one_in(16) ? choices.between(62, 65) : choices.up_to(17));
  if (is_array) size = std::min(size, unit - 1);
  const bool is_odd = choices.one_in(8);
  // The old forms of MMAP2 and of a build id can be told only by a path that comes early.
  text = name == "filename" ? "/f" : "";
  for (const u8 byte : choices.noise(size)) {
    text.value +=
        is_odd ? kOddLetters[byte % kOddLetters.size()] : static_cast<char>('a' + byte % 26);
  }
}

Content::Content(Choices& choices, Reach reach) {
  choose_events(choices, reach, *this);
  choose_features(choices, reach, *this);
  choose_records(choices, reach, *this);
}

}  // namespace perfref::generator
