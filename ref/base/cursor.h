#pragma once

#include "perfref/base/bytes.h"

namespace perfref {

// Reads bytes front to back. A read past the end yields nothing, and so does every read after it.
class Cursor {
 public:
  Cursor(Bytes bytes, ByteOrder order)
      : start_(bytes.data()), next_(start_), end_(start_ + bytes.size()), order_(order) {}

  Bytes take(u64 count) {
    if (count > remaining()) [[unlikely]] {
      fail();
      return {};
    }
    const Bytes taken(next_, static_cast<size_t>(count));
    next_ += count;
    return taken;
  }

  template <class T>
  T read() {
    const Bytes bytes = take(sizeof(T));
    return bytes.empty() ? T{} : load<T>(bytes.data(), order_);
  }

  // Keeps the last bytes out of reach until `release`, for what is located from the end.
  void hold_back(size_t count) {
    if (count > remaining()) {
      fail();
      return;
    }
    end_ -= count;
    held_ = count;
  }

  void release() {
    if (!failed_) end_ += held_;
    held_ = 0;
  }

  void fail() {
    failed_ = true;
    end_ = next_;
  }

  void set_order(ByteOrder order) { order_ = order; }

  [[nodiscard]] ByteOrder order() const { return order_; }
  [[nodiscard]] bool failed() const { return failed_; }
  [[nodiscard]] size_t position() const { return static_cast<size_t>(next_ - start_); }
  [[nodiscard]] size_t remaining() const { return static_cast<size_t>(end_ - next_); }
  [[nodiscard]] Bytes rest() const { return {next_, remaining()}; }

 private:
  const u8* start_;
  const u8* next_;
  const u8* end_;
  size_t held_ = 0;
  ByteOrder order_;
  bool failed_ = false;
};

}  // namespace perfref
