// What the tests of repair share.
#pragma once

#include "rewriting.h"

namespace perfref::test::repairing {

using witness::compressed;
using witness::integer_at;
using witness::noise;
using witness::patched;
using witness::zstd_flushes;
using witness::zstd_frame;

// Where things lie in a file with one event and no ids.
inline constexpr size_t kDataSizeAt = 48;
inline constexpr size_t kBitmapAt = 72;
inline constexpr size_t kDataOffset = 248;
inline constexpr size_t kSample = 32;
inline constexpr size_t kSizeAt = 6;

inline Outcome repaired(std::string_view bytes) {
  return Outcome(generator::repaired(one_file(bytes)));
}

inline std::string repair_refusal(std::string_view bytes) {
  const auto result = generator::repaired(one_file(bytes));
  return result ? "none" : std::string(result.error().rule.id);
}

// The samples from `first` up to `end`, of a run that starts at 0.
inline std::string run(size_t first, size_t end) {
  return samples(end).bytes().substr(first * kSample);
}

inline std::string file_of(std::string_view records) {
  return one_event().add(Wire().raw(records)).file();
}
inline std::string killed(const std::string& file) { return patched(file, kDataSizeAt, 8, 0); }

inline Recording described(Recording recording, Order order = Order::little) {
  return recording.feature(3, Wire(order).str("host"))
      .feature(4, Wire(order).str("6.1"))
      .feature(7, Wire(order).u32(2).u32(2))
      .feature(10, Wire(order).u64(4096))
      .feature(11, Wire(order).u32(1).str("perf"));
}

inline const Recording kUsual = described(one_event().add(samples(20)));
inline constexpr size_t kTable = kDataOffset + 20 * kSample;

inline void expect_all_of(const Recording& recording, const std::string& damaged) {
  const Outcome outcome = repaired(damaged);
  EXPECT_TRUE(outcome.lossless()) << outcome.says("?").message();
  EXPECT_NO_THROW(generator::require_same_meaning(one_file(recording.file()), outcome.files()));
}

inline std::string wrapped(const Strings& chunks, u32 type = 81) {
  std::string records;
  for (const std::string& chunk : chunks) records += compressed(type, chunk).bytes();
  return records;
}

inline std::string compressed_file(const Strings& chunks, u32 type = 81) {
  return one_event().compression().add(Wire().raw(wrapped(chunks, type))).file();
}

}  // namespace perfref::test::repairing
