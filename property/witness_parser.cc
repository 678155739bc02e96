#include "witness_parser.h"

#include <zstd.h>

#include <stdexcept>

#include "witness.h"

namespace witness {
namespace {

void require(bool holds, const char* complaint) {
  if (!holds) throw std::runtime_error(complaint);
}

std::string_view section_at(std::string_view file, size_t at) {
  const uint64_t offset = integer_at(file, at, 8);
  const uint64_t size = integer_at(file, at + 8, 8);
  require(offset <= file.size() && size <= file.size() - offset, "a section is outside the file");
  return file.substr(offset, size);
}

void add_event(std::string_view attr, std::string_view ids, Parsed& parsed) {
  parsed.attrs.emplace_back(attr);
  parsed.ids.emplace_back();
  for (size_t at = 0; at < ids.size(); at += 8) parsed.ids.back().push_back(integer_at(ids, at, 8));
}

void add_frame(uint32_t type, std::string_view frame, Parsed& parsed) {
  require(ZSTD_findFrameCompressedSize(frame.data(), frame.size()) == frame.size(),
          "a compressed record is not one ended frame");
  std::string content(1 << 20, '\0');
  const size_t yield = ZSTD_decompress(content.data(), content.size(), frame.data(), frame.size());
  require(ZSTD_isError(yield) == 0, "a frame does not decompress");
  parsed.records.append(content, 0, yield);
  parsed.frames.push_back({type, yield, (integer_at(frame, 4, 1) & 4) != 0});
}

void add_records(std::string_view rest, Parsed& parsed) {
  while (rest.size() >= 8 && integer_at(rest, 6, 2) <= rest.size()) {
    const std::string_view record = rest.substr(0, integer_at(rest, 6, 2));
    require(record.size() >= 8, "a record is shorter than its header");
    const uint64_t type = integer_at(record, 0, 4);
    const std::string_view body = record.substr(8);
    if (type == 64) {
      const uint64_t size = integer_at(body, 4, 4);
      add_event(body.substr(0, size), body.substr(size), parsed);
    } else if (type == 80) {
      parsed.features[integer_at(body, 0, 8)] = body.substr(8);
    } else if (type == 81) {
      add_frame(81, body, parsed);
    } else if (type == 83) {
      require(record.size() % 8 == 0, "a record of type 83 is not padded");
      add_frame(83, body.substr(8, integer_at(body, 0, 8)), parsed);
    } else {
      parsed.records += record;
    }
    rest.remove_prefix(record.size());
  }
  parsed.left_over = rest.size();
}

}  // namespace

Parsed parse_records(std::string_view records) {
  Parsed parsed;
  add_records(records, parsed);
  return parsed;
}

Parsed parse(std::string_view recording) {
  require(recording.starts_with("PERFILE2"), "no magic number");
  if (integer_at(recording, 8, 8) == 16) return parse_records(recording.substr(16));
  require(integer_at(recording, 8, 8) == 104, "the header has the wrong size");

  const std::string_view data = section_at(recording, 40);
  Parsed parsed = parse_records(data);
  parsed.attrs_offset = integer_at(recording, 24, 8);
  parsed.data_offset = integer_at(recording, 40, 8);

  const uint64_t entry_size = integer_at(recording, 16, 8);
  const std::string_view table = section_at(recording, 24);
  for (size_t at = 0; at < table.size(); at += entry_size) {
    const uint64_t size = integer_at(table, at + 4, 4);
    require(size + 16 == entry_size, "attr_size is not the attr's size plus 16");
    add_event(table.substr(at, size), section_at(recording, parsed.attrs_offset + at + size),
              parsed);
  }

  size_t slot = parsed.data_offset + data.size();
  for (unsigned id = 0; id < 256; ++id) {
    if ((integer_at(recording, 72 + id / 8, 1) >> id % 8 & 1) == 0) continue;
    parsed.features[id] = section_at(recording, slot);
    slot += 16;
  }
  return parsed;
}

}  // namespace witness
