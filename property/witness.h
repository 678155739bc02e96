// A second, naive statement of perf.data, for the tests to hold the library against. It shares no
// code with ref/, and spells the format's numbers out instead of borrowing their names.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace witness {

enum class Order { little, big };

// Bytes, appended field by field. A field that is given a name is also noted as "name=value", which
// is what a decoder must find there.
class Wire {
 public:
  explicit Wire(Order order = Order::little) : order_(order) {}

  Wire& u8(uint64_t value, std::string_view name = {}) { return integer(1, value, name); }
  Wire& u16(uint64_t value, std::string_view name = {}) { return integer(2, value, name); }
  Wire& u32(uint64_t value, std::string_view name = {}) { return integer(4, value, name); }
  Wire& u64(uint64_t value, std::string_view name = {}) { return integer(8, value, name); }
  Wire& integer(size_t width, uint64_t value, std::string_view name = {});
  Wire& words(const std::vector<uint64_t>& values, std::string_view name = {});
  Wire& raw(std::string_view bytes, std::string_view name = {});
  Wire& zeros(size_t count);
  Wire& align8();
  // Text in a field of `width` bytes.
  Wire& chars(std::string_view text, size_t width, std::string_view name = {});
  // Text, a NUL, and zeros up to a multiple of 8.
  Wire& cstr8(std::string_view text, std::string_view name = {});
  // A feature's string: a length that is a multiple of 64, then the text.
  Wire& str(std::string_view text, std::string_view name = {});
  Wire& add(const Wire& more);
  Wire& note(std::string_view name, std::string_view value);

  // These bytes as the body of a record.
  Wire record(uint32_t type, uint16_t misc = 0) const;

  Order order() const { return order_; }
  size_t size() const { return bytes_.size(); }
  const std::string& bytes() const { return bytes_; }
  const std::vector<std::string>& fields() const { return fields_; }

 private:
  Order order_;
  std::string bytes_;
  std::vector<std::string> fields_;
};

// Bits of sample_type.
enum : uint64_t {
  kIp = 1 << 0,
  kTid = 1 << 1,
  kTime = 1 << 2,
  kAddr = 1 << 3,
  kRead = 1 << 4,
  kCallchain = 1 << 5,
  kId = 1 << 6,
  kCpu = 1 << 7,
  kPeriod = 1 << 8,
  kStreamId = 1 << 9,
  kRaw = 1 << 10,
  kBranchStack = 1 << 11,
  kRegsUser = 1 << 12,
  kStackUser = 1 << 13,
  kWeight = 1 << 14,
  kDataSrc = 1 << 15,
  kIdentifier = 1 << 16,
  kTransaction = 1 << 17,
  kRegsIntr = 1 << 18,
  kPhysAddr = 1 << 19,
  kAux = 1 << 20,
  kCgroup = 1 << 21,
  kDataPageSize = 1 << 22,
  kCodePageSize = 1 << 23,
  kWeightStruct = 1 << 24,
};

constexpr uint64_t kSampleIdAll = 1 << 18;

struct Event {
  uint32_t type = 1;
  uint32_t size = 128;
  uint64_t config = 0;
  uint64_t period = 1000;
  uint64_t sample_type = kIp | kTid | kTime;
  uint64_t read_format = 0;
  uint64_t flags = kSampleIdAll;
  uint64_t branch_sample_type = 0;
  uint64_t regs_user = 0;
  uint32_t stack_user = 0;
  uint64_t regs_intr = 0;
  std::vector<uint64_t> ids = {};

  Wire attr(Order order = Order::little) const;
};

// The attr's flag word as a compiler of that byte order lays its bit-fields out.
Wire attr_flags(Order order, uint64_t flags);

// A sample of the default Event, and the records that go between samples.
Wire sample(uint64_t time, uint64_t ip = 0x1000, Order order = Order::little);
Wire finished_round(Order order = Order::little);

class Recording {
 public:
  explicit Recording(Order order = Order::little) : order_(order), data_(order) {}

  Recording& event(const Event& event);
  Recording& add(const Wire& records);
  Recording& feature(unsigned id, const Wire& body);
  Recording& compression(uint32_t mmap_len = 528384);
  Recording& attrs_after_data();
  // As a producer whose `long` has 32 bits writes the feature bitmap.
  Recording& narrow_bitmap();
  // With an attr_size that does not count the section of ids after each attr.
  Recording& bare_attr_size();

  std::string file() const;
  std::string pipe() const;
  // Makes the directory `path`, with this recording as "data" and each ring as a "data.N".
  void directory(const std::string& path, const std::vector<Wire>& rings) const;

 private:
  Wire ids() const;
  Wire attr_table(uint64_t ids_offset) const;
  Wire feature_bitmap() const;
  Wire feature_sections(uint64_t offset) const;

  Order order_;
  std::vector<Event> events_;
  Wire data_;
  std::map<unsigned, Wire> features_;
  bool attrs_after_data_ = false;
  bool bare_attr_size_ = false;
  unsigned long_bits_ = 64;
};

// One ended zstd frame with a checksum.
std::string zstd_frame(std::string_view content);
// One frame that is flushed after each piece and never ended, as perf writes it: the bytes that
// each flush gave.
std::vector<std::string> zstd_flushes(const std::vector<std::string>& pieces);
// A record of type 81 or 83 around zstd's bytes.
Wire compressed(uint32_t type, std::string_view payload, Order order = Order::little);

// `bytes` with the little-endian integer at `offset` replaced.
std::string patched(std::string bytes, size_t offset, size_t width, uint64_t value);
// The little-endian integer at `offset`. Throws if it is not all there.
uint64_t integer_at(std::string_view bytes, size_t offset, size_t width);
// Bytes that do not compress, the same for the same seed.
std::string noise(size_t size, unsigned seed = 1);

void save(const std::string& path, std::string_view bytes);
std::string load(const std::string& path);

}  // namespace witness
