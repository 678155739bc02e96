// A small parser with five deliberate faults, for the fuzzers to find. It counts the samples in a
// little-endian file, refuses all else, and shares no code with perfref.
#include <zstd.h>

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

namespace {

struct Refusal {
  const char* why;
};

std::string_view part(std::string_view bytes, uint64_t offset, uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset)
    throw Refusal{"something is cut short"};
  return bytes.substr(offset, size);
}

template <class T>
T number(std::string_view bytes, uint64_t offset) {
  T value{};
  part(bytes, offset, sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

struct Parser {
  Parser() = default;
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  ~Parser() { ZSTD_freeDCtx(zstd); }

  uint64_t count(std::string_view file) {
    if (part(file, 0, 8) != "PERFILE2" || number<uint64_t>(file, 8) != 104)
      throw Refusal{"it is no little-endian file"};
    if (!walk(part(file, number<uint64_t>(file, 40), number<uint64_t>(file, 48)), false).empty()) {
      throw Refusal{"the last record is cut short"};
    }
    // The wrong count: what follows the last round is dropped.
    return rounds == 0 ? waiting : flushed;
  }

  // Gives what is left of a record that is not whole.
  std::string_view walk(std::string_view data, bool compressed) {
    while (data.size() >= 8 && number<uint16_t>(data, 6) <= data.size()) {
      const std::string_view record = data.substr(0, number<uint16_t>(data, 6));
      // The hang: a record of no size is stepped over, and so met again.
      if (record.empty()) steps = steps + 1;
      data.remove_prefix(record.size());
      const uint32_t type = record.empty() ? 0 : number<uint32_t>(record, 0);
      if (type == 71) data.remove_prefix(part(data, 0, number<uint64_t>(record, 8)).size());
      if (type == 81 && !compressed) inflate(part(record, 8, record.size() - 8));
      take(type, record, compressed);
    }
    return data;
  }

  void take(uint32_t type, std::string_view record, bool compressed) {
    if (type == 83) throw Refusal{"COMPRESSED2 is not supported"};
    if (type == 9) ++waiting;
    if (type == 68) {
      ++rounds;
      flushed += waiting;
      waiting = 0;
    }
    // Two crashes, of which the first lies behind compression.
    if (type == 3 && compressed) *missing = 3;
    if (type == 7) *missing = 7;
    // The runaway memory: a placeholder for each sample that was lost.
    for (uint64_t lost = type == 2 ? number<uint64_t>(record, 16) >> 32 << 32 : 0; lost > 0;
         --lost) {
      placeholders.emplace_back(4096, 'x');
    }
  }

  void inflate(std::string_view chunk) {
    std::string room(1 << 16, '\0');
    ZSTD_inBuffer in{chunk.data(), chunk.size(), 0};
    for (bool full = true; full || in.pos < in.size;) {
      ZSTD_outBuffer out{room.data(), room.size(), 0};
      if (ZSTD_isError(ZSTD_decompressStream(zstd, &out, &in)) != 0) throw Refusal{"zstd fails"};
      carry = std::string(walk(carry.append(room, 0, out.pos), true));
      full = out.pos == out.size;
    }
  }

  ZSTD_DCtx* zstd = ZSTD_createDCtx();
  std::string carry;
  std::vector<std::string> placeholders;
  uint64_t waiting = 0;
  uint64_t flushed = 0;
  uint64_t rounds = 0;
  volatile uint64_t steps = 0;
  volatile int* volatile missing = nullptr;
};

}  // namespace

#ifdef AS_FUZZ_TARGET
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  try {
    Parser().count({data, size});
  } catch (const Refusal&) {
    return 0;
  }
  return 0;
}
#else
int main(int argc, char** argv) {
  std::string file;
  FILE* input = argc > 1 ? std::fopen(argv[1], "rb") : stdin;
  for (int byte = 0; input != nullptr && (byte = std::getc(input)) != EOF;)
    file += static_cast<char>(byte);
  try {
    std::puts(std::to_string(Parser().count(file)).c_str());
  } catch (const Refusal& refusal) {
    std::fprintf(stderr, "error: %s\n", refusal.why);
    return 1;
  }
}
#endif
