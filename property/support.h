// What the tests share: running the library's reader over bytes, and somewhere to put files.
#pragma once

#include <gtest/gtest.h>

#include "perfref/file/reader.h"
#include "witness.h"

namespace perfref::test {

using witness::Order;
using witness::Recording;
using witness::Wire;
using Strings = std::vector<std::string>;

inline constexpr std::array kOrders{Order::little, Order::big};

inline ByteOrder byte_order(Order order) {
  return order == Order::big ? ByteOrder::big : ByteOrder::little;
}

// All that a reader delivered.
struct Reading {
  // With their payloads, and without the records that carry attrs, features or other records.
  std::string records;
  size_t count = 0;
  Strings faults;  // Their rules. That of a refusal to open comes last.
  Strings oddities;
  std::vector<u64> yields;  // Of each compressed record.
};

// The bytes must outlast these.
Input as_file(std::string_view bytes);
Input as_pipe(std::string_view bytes, size_t piece_size);

Reading read_all(Input input);
inline Reading read_all(std::string_view bytes) { return read_all(as_file(bytes)); }
// Reads to the end, so that the metadata is complete. Throws if there is any fault.
Reader read_through(Input input);

// Whether these records were read, and no others, with these faults, and no others.
testing::AssertionResult gave(const Reading& reading, std::string_view records,
                              const Strings& faults = {});

// Samples of the default event, at the times from `first_time` on.
Wire samples(size_t count, u64 first_time = 1, Order order = Order::little);
// Records of `size` bytes whose bodies do not compress. Type 200 is unassigned.
Wire noise_records(size_t count, size_t size, u32 type = 200);
// A recording of the default event alone.
inline Recording one_event(Order order = Order::little) { return Recording(order).event({}); }

class ScratchDirectory {
 public:
  ScratchDirectory();
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory();

  Path operator/(const std::string& name) const { return path_ / name; }

 private:
  Path path_;
};

}  // namespace perfref::test
