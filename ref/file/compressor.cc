#include "perfref/file/compressor.h"

#include <zstd.h>
#include <zstd_errors.h>

namespace perfref {
namespace {

constexpr size_t kLeastAppetite = RecordHeader::kLargestRecord;

size_t checked(size_t result) {
  if (ZSTD_isError(result) != 0) {
    fail(kSystemError, std::string("cannot compress: ") + ZSTD_getErrorName(result));
  }
  return result;
}

}  // namespace

Compressor::Compressor(CompressionOptions options, ByteOrder order)
    : options_(options),
      order_(order),
      context_(nullptr, ZSTD_freeCCtx),
      appetite_(2 * kLeastAppetite) {}

ZSTD_CCtx* Compressor::context(bool checksum) {
  if (!context_) {
    context_.reset(ZSTD_createCCtx());
    if (!context_) fail_system("compress", ENOMEM);
    checked(ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, options_.level));
  }
  if (!frame_open_) {
    checked(ZSTD_CCtx_reset(context_.get(), ZSTD_reset_session_only));
    checked(ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, checksum ? 1 : 0));
  }
  return context_.get();
}

size_t Compressor::room_in(RecordType type) {
  constexpr size_t kRoom = RecordHeader::kLargestRecord - RecordHeader::kSize;
  return type == RecordType::compressed ? kRoom : kRoom / 8 * 8 - sizeof(u64);
}

void Compressor::wrap(Bytes chunk, RecordType type, Buffer& out) const {
  Record record{.type = type, .body = Opaque{chunk}};
  if (type == RecordType::compressed2) record.body = Compressed2{chunk};
  must(encode_record(record, {.order = order_}, out));
}

// The end of the last record that ends by `limit`, counting on from a known boundary.
size_t Compressor::last_boundary(Bytes records, size_t boundary, size_t limit) const {
  while (boundary + RecordHeader::kSize <= limit) {
    const size_t size = read_header(records.subspan(boundary), order_).size;
    if (size < RecordHeader::kSize || boundary + size > limit) break;
    boundary += size;
  }
  return boundary;
}

void Compressor::pack(Bytes records, Buffer& out) {
  size_t done = 0;
  size_t boundary = 0;
  size_t most = appetite_;
  while (done < records.size()) {
    const size_t limit = std::min(done + most, records.size());
    const size_t whole = limit == records.size() ? limit : last_boundary(records, boundary, limit);
    const Bytes input = records.subspan(done, (whole > done ? whole : limit) - done);

    frame_.resize(room_in(options_.type));
    const size_t size =
        ZSTD_compress2(context(true), frame_.data(), frame_.size(), input.data(), input.size());
    if (ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall) {
      most = input.size() * 2 / 3;
      continue;
    }
    wrap(Bytes(frame_).first(checked(size)), options_.type, out);
    done += input.size();
    boundary = whole;
    // Longer frames compress better, so aim at seven eighths of the room.
    const u64 likely = u64{input.size()} * (frame_.size() * 7 / 8) / size;
    most = appetite_ =
        static_cast<size_t>(std::clamp<u64>(likely, kLeastAppetite, Compression::kUsualMmapLen));
  }
}

Buffer Compressor::compress(Bytes bytes, Frame frame, bool checksum) {
  ZSTD_CCtx* zstd = context(checksum);
  frame_open_ = frame == Frame::left_open;
  ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
  Buffer compressed;
  for (size_t unflushed = 1; unflushed != 0;) {
    const size_t size = compressed.size();
    compressed.resize(size + ZSTD_compressBound(bytes.size()));
    ZSTD_outBuffer room{compressed.data(), compressed.size(), size};
    unflushed =
        checked(ZSTD_compressStream2(zstd, &room, &in, frame_open_ ? ZSTD_e_flush : ZSTD_e_end));
    compressed.resize(room.pos);
  }
  return compressed;
}

}  // namespace perfref
