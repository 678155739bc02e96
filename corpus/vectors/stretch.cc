#include "corpus/vectors/stretch.h"

#include <fcntl.h>

#include "perfref/file/sink.h"
#include "perfref/format/decoder.h"
#include "perfref/format/encoder.h"
#include "perfref/format/header.h"

namespace perfref::vectors {
namespace {

constexpr std::string_view kMark = "<------>";
constexpr Context kContext{.order = ByteOrder::little};

// The attr table comes before the data, so only the features move.
void move_sections(Buffer& bytes, u64 start, u64 growth, bool is_hole) {
  FileHeader header;
  decode(bytes, header, kContext);
  if (header.size == FileHeader::kPipeSize) return;
  for (size_t i = 0; i < header.features(kContext.order).count(); ++i) {
    u8* offset = &bytes.at(header.data.end() + i * FileHeader::kSectionSize);
    store(offset, load<u64>(offset, kContext.order) + growth, kContext.order);
  }
  if (is_hole && start == header.data.offset) {
    const u64 marked = as_text(bytes).rfind(kMark) + kMark.size() - start;
    header.data = {start + marked + growth, header.data.size - marked};
  } else {
    header.data.size += growth;
  }
  std::ranges::copy(encode(header, kContext), bytes.begin());
}

}  // namespace

void stretch(const Path& file, u64 times) {
  Buffer bytes =
      file_source(Descriptor::open(file, O_RDONLY), "a vector")->read(0, file_size(file));
  const size_t start = as_text(bytes).find(kMark);
  const size_t end = as_text(bytes).rfind(kMark);
  if (start == end) fail(kBadInput, "@stretch needs two marks");
  const Bytes piece = Bytes(bytes).first(end).subspan(start + kMark.size());
  const bool is_hole = all_zero(piece);
  move_sections(bytes, start, (times - 1) * piece.size() - 2 * kMark.size(), is_hole);

  const auto sink = file_sink(Descriptor::open(file, O_WRONLY | O_TRUNC), "a vector");
  sink->write(0, Bytes(bytes).first(start));
  for (u64 i = 0; i < times && !is_hole; ++i) sink->write(start + i * piece.size(), piece);
  sink->write(start + times * piece.size(), Bytes(bytes).subspan(end + kMark.size()));
}

}  // namespace perfref::vectors
