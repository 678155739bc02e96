// Where the generator's decisions come from. Zero is always the simplest choice, so bytes that
// shrink give a recording that shrinks.
#pragma once

#include <initializer_list>
#include <optional>

#include "perfref/base/bytes.h"

namespace perfref::generator {

class Choices {
 public:
  explicit Choices(u64 seed) : state_(seed) {}
  // From RapidCheck or libFuzzer. They must outlast this, and every choice after them is zero.
  explicit Choices(Bytes script) : script_(script) {}

  u64 up_to(u64 most) {
    u64 value = 0;
    for (u64 range = most; range != 0; range >>= 8) value = value << 8 | byte();
    return most == UINT64_MAX ? value : value % (most + 1);
  }

  u64 between(u64 least, u64 most) { return least + up_to(most - least); }
  size_t index(size_t size) { return static_cast<size_t>(up_to(size - 1)); }
  bool one_in(u64 times) { return up_to(times - 1) == times - 1; }

  template <class T>
  T one_of(std::initializer_list<T> options) {
    return options.begin()[index(options.size())];
  }

  // Costs few choices at any size, and does not compress.
  Buffer noise(size_t size) {
    Choices stream(up_to(UINT16_MAX));
    Buffer bytes(size);
    for (u8& each : bytes) each = stream.byte();
    return bytes;
  }

 private:
  // SplitMix64, since the standard's distributions differ from one library to the next.
  u8 byte() {
    if (script_) return state_ < script_->size() ? (*script_)[static_cast<size_t>(state_++)] : 0;
    u64 mixed = state_ += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return static_cast<u8>(mixed >> 56);
  }

  std::optional<Bytes> script_;
  u64 state_ = 0;  // With a script, the position in it.
};

}  // namespace perfref::generator
