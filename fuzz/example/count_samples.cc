// An ordinary libFuzzer target, which knows nothing of perfref. Linking is all that it takes:
//
//   clang++ -fsanitize=fuzzer,address count_samples.cc $(pkg-config --libs perfref-mutator)
//   ./a.out -max_total_time=10
//
// It needs no seeds, since the mutator makes a recording wherever it is given none.
#include <cstdint>
#include <cstring>

namespace {

constexpr size_t kFileHeaderSize = 104;
constexpr uint32_t kSample = 9;

struct RecordHeader {
  uint32_t type;
  uint16_t misc;
  uint16_t size;
};

// Your parser goes here.
int count_samples(const uint8_t* file, size_t size) {
  if (size < kFileHeaderSize || std::memcmp(file, "PERFILE2", 8) != 0) return -1;
  uint64_t at = 0;
  uint64_t left = 0;
  std::memcpy(&at, file + 40, sizeof at);
  std::memcpy(&left, file + 48, sizeof left);
  if (at > size || left > size - at) return -1;
  int samples = 0;
  for (RecordHeader header{}; left >= sizeof header; at += header.size, left -= header.size) {
    std::memcpy(&header, file + at, sizeof header);
    if (header.size < sizeof header || header.size > left) return -1;
    if (header.type == kSample) ++samples;
  }
  return samples;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  [[maybe_unused]] const volatile int samples = count_samples(data, size);
  return 0;
}
