#include "witness.h"

#include <zstd.h>

#include <filesystem>
#include <fstream>
#include <memory>
#include <random>
#include <sstream>
#include <stdexcept>

namespace witness {
namespace {

constexpr uint64_t kMagic = 0x32454c4946524550;
constexpr uint64_t kHeaderSize = 104;

std::vector<std::string> zstd_stream(const std::vector<std::string>& pieces,
                                     ZSTD_EndDirective after_each) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, after_each == ZSTD_e_end);
  std::vector<std::string> outputs;
  for (const std::string& piece : pieces) {
    std::string output(ZSTD_compressBound(piece.size()) + 64, '\0');
    ZSTD_inBuffer in{piece.data(), piece.size(), 0};
    ZSTD_outBuffer out{output.data(), output.size(), 0};
    if (ZSTD_compressStream2(context.get(), &out, &in, after_each) != 0) {
      throw std::runtime_error("zstd did not take the whole piece");
    }
    outputs.push_back(output.substr(0, out.pos));
  }
  return outputs;
}

}  // namespace

Wire& Wire::integer(size_t width, uint64_t value, std::string_view name) {
  for (size_t i = 0; i < width; ++i) {
    const size_t byte = order_ == Order::little ? i : width - 1 - i;
    bytes_.push_back(static_cast<char>(value >> (8 * byte)));
  }
  return name.empty() ? *this : note(name, std::to_string(value));
}

Wire& Wire::words(const std::vector<uint64_t>& values, std::string_view name) {
  for (const uint64_t value : values) u64(value, name);
  return *this;
}

Wire& Wire::raw(std::string_view bytes, std::string_view name) {
  bytes_ += bytes;
  return note(name, bytes);
}

Wire& Wire::zeros(size_t count) {
  bytes_.append(count, '\0');
  return *this;
}

Wire& Wire::align8() { return zeros((8 - size() % 8) % 8); }

Wire& Wire::chars(std::string_view text, size_t width, std::string_view name) {
  return raw(text, name).zeros(width - text.size());
}

Wire& Wire::cstr8(std::string_view text, std::string_view name) {
  return chars(text, text.size() / 8 * 8 + 8, name);
}

Wire& Wire::str(std::string_view text, std::string_view name) {
  const size_t width = text.size() / 64 * 64 + 64;
  return u32(width).chars(text, width, name);
}

Wire& Wire::add(const Wire& more) {
  bytes_ += more.bytes_;
  fields_.insert(fields_.end(), more.fields_.begin(), more.fields_.end());
  return *this;
}

Wire& Wire::note(std::string_view name, std::string_view value) {
  if (!name.empty()) fields_.push_back(std::string(name) + "=" + std::string(value));
  return *this;
}

Wire Wire::record(uint32_t type, uint16_t misc) const {
  if (size() + 8 > 65535) throw std::length_error("too long for a record");
  return Wire(order_).u32(type).u16(misc).u16(size() + 8).add(*this);
}

Wire attr_flags(Order order, uint64_t flags) {
  Wire word(order);
  for (unsigned byte = 0; byte < 8; ++byte) {
    unsigned bits = 0;
    for (unsigned bit = 0; bit < 8; ++bit) {
      if (flags >> (8 * byte + bit) & 1) bits |= order == Order::little ? 1 << bit : 0x80 >> bit;
    }
    word.u8(bits);
  }
  return word;
}

Wire Event::attr(Order order) const {
  Wire all(order);
  all.u32(type).u32(size).u64(config).u64(period).u64(sample_type).u64(read_format);
  all.add(attr_flags(order, flags)).zeros(24).u64(branch_sample_type);
  all.u64(regs_user).u32(stack_user).u32(0).u64(regs_intr).zeros(size);
  return Wire(order).raw(all.bytes().substr(0, size == 0 ? 64 : size));
}

Wire sample(uint64_t time, uint64_t ip, Order order) {
  return Wire(order).u64(ip).u32(7).u32(7).u64(time).record(9, 2);
}

Wire finished_round(Order order) { return Wire(order).record(68); }

Recording& Recording::event(const Event& event) {
  events_.push_back(event);
  return *this;
}

Recording& Recording::add(const Wire& records) {
  data_.add(records);
  return *this;
}

Recording& Recording::feature(unsigned id, const Wire& body) {
  features_.insert_or_assign(id, body);
  return *this;
}

Recording& Recording::compression(uint32_t mmap_len) {
  return feature(27, Wire(order_).u32(0).u32(1).u32(1).u32(2).u32(mmap_len));
}

Recording& Recording::attrs_after_data() {
  attrs_after_data_ = true;
  return *this;
}

Recording& Recording::narrow_bitmap() {
  long_bits_ = 32;
  return *this;
}

Recording& Recording::bare_attr_size() {
  bare_attr_size_ = true;
  return *this;
}

Wire Recording::ids() const {
  Wire all(order_);
  for (const Event& event : events_) all.words(event.ids);
  return all;
}

Wire Recording::attr_table(uint64_t ids_offset) const {
  Wire table(order_);
  for (const Event& event : events_) {
    table.add(event.attr(order_)).u64(event.ids.empty() ? 0 : ids_offset).u64(8 * event.ids.size());
    ids_offset += 8 * event.ids.size();
  }
  return table;
}

Wire Recording::feature_bitmap() const {
  std::vector<uint64_t> longs(256 / long_bits_);
  for (const auto& [id, body] : features_) longs[id / long_bits_] |= uint64_t{1} << id % long_bits_;
  Wire bitmap(order_);
  for (const uint64_t word : longs) bitmap.integer(long_bits_ / 8, word);
  return bitmap;
}

Wire Recording::feature_sections(uint64_t offset) const {
  Wire table(order_);
  Wire bodies(order_);
  for (const auto& [id, body] : features_) {
    table.u64(offset + 16 * features_.size() + bodies.size()).u64(body.size());
    bodies.add(body);
  }
  return table.add(bodies);
}

std::string Recording::file() const {
  const uint64_t table_size = attr_table(0).size();
  const uint64_t data_at = kHeaderSize + (attrs_after_data_ ? 0 : ids().size() + table_size);
  const Wire features = feature_sections(data_at + data_.size());
  const uint64_t ids_at =
      attrs_after_data_ ? data_at + data_.size() + features.size() : kHeaderSize;
  const Wire attrs = ids().add(attr_table(ids_at));
  const uint64_t entry_size = events_.empty() ? 144 : table_size / events_.size();

  Wire out(order_);
  out.u64(kMagic).u64(kHeaderSize).u64(entry_size - (bare_attr_size_ ? 16 : 0));
  out.u64(ids_at + ids().size()).u64(table_size).u64(data_at).u64(data_.size());
  out.zeros(16).add(feature_bitmap());
  if (attrs_after_data_) return out.add(data_).add(features).add(attrs).bytes();
  return out.add(attrs).add(data_).add(features).bytes();
}

std::string Recording::pipe() const {
  Wire out(order_);
  out.u64(kMagic).u64(16);
  for (const Event& event : events_) out.add(event.attr(order_).words(event.ids).record(64));
  for (const auto& [id, body] : features_) out.add(Wire(order_).u64(id).add(body).record(80));
  return out.add(data_).bytes();
}

void Recording::directory(const std::string& path, const std::vector<Wire>& rings) const {
  std::filesystem::create_directory(path);
  save(path + "/data", Recording(*this).feature(24, Wire(order_).u64(1)).file());
  for (size_t i = 0; i < rings.size(); ++i) {
    save(path + "/data." + std::to_string(i), rings[i].bytes());
  }
}

std::string zstd_frame(std::string_view content) {
  return zstd_stream({std::string(content)}, ZSTD_e_end).front();
}

std::vector<std::string> zstd_flushes(const std::vector<std::string>& pieces) {
  return zstd_stream(pieces, ZSTD_e_flush);
}

Wire compressed(uint32_t type, std::string_view payload, Order order) {
  if (type == 81) return Wire(order).raw(payload).record(81);
  return Wire(order).u64(payload.size()).raw(payload).align8().record(83);
}

std::string patched(std::string bytes, size_t offset, size_t width, uint64_t value) {
  return std::move(bytes.replace(offset, width, Wire().integer(width, value).bytes()));
}

uint64_t integer_at(std::string_view bytes, size_t offset, size_t width) {
  uint64_t value = 0;
  for (size_t i = 0; i < width; ++i) {
    value |= uint64_t{static_cast<unsigned char>(bytes.at(offset + i))} << (8 * i);
  }
  return value;
}

std::string noise(size_t size, unsigned seed) {
  std::mt19937 random(seed);
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

void save(const std::string& path, std::string_view bytes) {
  if (!(std::ofstream(path, std::ios::binary) << bytes << std::flush)) {
    throw std::runtime_error("cannot write " + path);
  }
}

std::string load(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

}  // namespace witness
