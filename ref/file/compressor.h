#pragma once

#include <memory>

#include "perfref/format/record.h"

struct ZSTD_CCtx_s;

namespace perfref {

struct CompressionOptions {
  static constexpr int kMaxLevel = 22;

  int level = 0;  // 0 for none.
  RecordType type = RecordType::compressed;
};

// Turns records into compressed records. It allocates nothing before its first use, and throws a
// Failure for any error of zstd's.
class Compressor {
 public:
  Compressor(CompressionOptions options, ByteOrder order);

  // Appends records that each hold one ended, checksummed frame, and yield from 1 to
  // Compression::kUsualMmapLen bytes. A frame ends with a record unless one record overfills it.
  void pack(Bytes records, Buffer& out);

  // The parts of `pack`, for writing other shapes on purpose.
  enum class Frame : u8 { ended, left_open };
  Buffer compress(Bytes bytes, Frame frame, bool checksum);
  void wrap(Bytes chunk, RecordType type, Buffer& out) const;
  static size_t room_in(RecordType type);

 private:
  ZSTD_CCtx_s* context(bool checksum);
  [[nodiscard]] size_t last_boundary(Bytes records, size_t boundary, size_t limit) const;

  CompressionOptions options_;
  ByteOrder order_;
  std::unique_ptr<ZSTD_CCtx_s, size_t (*)(ZSTD_CCtx_s*)> context_;
  bool frame_open_ = false;
  Buffer frame_;
  size_t appetite_;  // How much input is likely to fill a record.
};

}  // namespace perfref
