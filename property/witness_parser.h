// Takes a little-endian recording apart in the plainest way, to see what a writer has put there.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace witness {

struct Parsed {
  struct Frame {
    uint32_t record_type = 0;
    size_t yield = 0;
    bool has_checksum = false;
  };

  std::vector<std::string> attrs;
  std::vector<std::vector<uint64_t>> ids;
  std::map<uint64_t, std::string> features;
  // Decompressed, and without the records that carry attrs and features.
  std::string records;
  std::vector<Frame> frames;
  uint64_t attrs_offset = 0;
  uint64_t data_offset = 0;
  // The bytes of a record that the end of the data cut short.
  size_t left_over = 0;
};

// These throw if anything lies outside the bytes, or if a compressed record holds anything but
// exactly one ended frame.
Parsed parse(std::string_view recording);
Parsed parse_records(std::string_view records);

}  // namespace witness
