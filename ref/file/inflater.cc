#include "perfref/file/inflater.h"

#include <zstd.h>
#include <zstd_errors.h>

#include <array>

#include "perfref/base/limits.h"
#include "perfref/base/result.h"

namespace perfref {
namespace {

constexpr size_t kBlockHeaderSize = 3;

Finding explain(size_t error, Bytes input) {
  switch (ZSTD_getErrorCode(error)) {
    case ZSTD_error_checksum_wrong:
      return {.rule = "compressed.checksum"_rule,
              .message = "the frame's content does not match its checksum",
              .cause = "The file was damaged after it was written."};
    case ZSTD_error_frameParameter_windowTooLarge:
      return {.rule = "compressed.window"_rule,
              .message = formatted("the frame asks for a window of more than 2^{} bytes",
                                   limits::kZstdWindowLog)};
    case ZSTD_error_dictionary_wrong:
      return {.rule = "compressed.dictionary"_rule,
              .message = "the frame needs a dictionary, and the format has no place for one"};
    case ZSTD_error_prefix_unknown:
      return {.rule = "compressed.not-zstd"_rule,
              .message = "a zstd frame should start here, but the bytes are something else",
              .cause = all_zero(input) ? "They are zeros: is this padding? Type 81 can have none."
                                       : "Are they raw records, or the middle of a stream?"};
    case ZSTD_error_memory_allocation:
      return {.rule = kSystemError, .message = "cannot decompress: out of memory"};
    default:
      return {.rule = "compressed.corrupt"_rule,
              .message = formatted("zstd cannot decode this: {}", ZSTD_getErrorName(error))};
  }
}

}  // namespace

std::optional<u64> yield_of_whole_frame(Bytes chunk) {
  if (!as_text(chunk).starts_with(kZstdMagic) ||
      ZSTD_findFrameCompressedSize(chunk.data(), chunk.size()) != chunk.size()) {
    return std::nullopt;
  }
  const u64 yield = ZSTD_getFrameContentSize(chunk.data(), chunk.size());
  return yield < ZSTD_CONTENTSIZE_ERROR ? std::optional(yield) : std::nullopt;
}

Inflater::Inflater() : context_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
  if (!context_) fail_system("decompress", ENOMEM);
  const size_t result =
      ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, limits::kZstdWindowLog);
  if (ZSTD_isError(result) != 0) fail(explain(result, {}));
}

void Inflater::start(std::vector<Bytes> chunks) {
  chunks_ = std::move(chunks);
  next_ = 0;
}

bool Inflater::between_blocks() const { return wanted_ == kBlockHeaderSize; }

void Inflater::open_chunk(Piece& piece) {
  const Bytes chunk = chunks_[next_];
  consumed_ = 0;
  chunk_yielded_ = chunk_ended_frame_ = false;
  piece.opens_frame = as_text(chunk).starts_with(kZstdMagic);
  piece.skipped = lost_ && !piece.opens_frame;
  // Read as a block's header, the magic number gives an impossible size, so this is no accident.
  if (!piece.opens_frame || !(lost_ || between_blocks())) return;
  if (!lost_) {
    piece.fault = std::make_unique<Finding>(Finding{
        .rule = "compressed.joined-streams"_rule,
        .message = "a new zstd frame starts here, but the one before it was never ended",
        .cause = "Two streams were joined, as perf inject does to a --threads -z recording."});
  }
  ZSTD_DCtx_reset(context_.get(), ZSTD_reset_session_only);
  piece.restarted = true;
  lost_ = false;
  wanted_ = 0;
}

// The descriptor follows the magic number, and may come in a later chunk than that.
void Inflater::follow_frame(Bytes input) {
  constexpr u8 kChecksumFlag = 4;
  if (wanted_ == 0) frame_ = {};
  if (frame_.input > kZstdMagic.size()) return;
  const auto descriptor = static_cast<size_t>(kZstdMagic.size() - frame_.input);
  if (descriptor < input.size()) frame_.has_checksum = (input[descriptor] & kChecksumFlag) != 0;
}

Piece Inflater::inflate(std::span<u8> room) {
  Piece piece;
  if (!within_chunk_) open_chunk(piece);
  const Bytes chunk = chunks_[next_];
  ZSTD_inBuffer in{chunk.data(), chunk.size(), consumed_};
  ZSTD_outBuffer out{room.data(), room.size(), 0};

  piece.last = lost_ || chunk.empty();
  while (!piece.last && out.pos < out.size) {
    const size_t good_input = in.pos;
    const size_t good_output = out.pos;
    follow_frame(chunk.subspan(good_input));
    const size_t result = ZSTD_decompressStream(context_.get(), &out, &in);
    if (ZSTD_isError(result) != 0) {
      piece.fault = std::make_unique<Finding>(explain(result, chunk.subspan(good_input)));
      out.pos = good_output;
      piece.last = lost_ = true;
      break;
    }
    wanted_ = result;
    frame_.input += in.pos - good_input;
    frame_.yield += out.pos - good_output;
    chunk_yielded_ |= out.pos > good_output;
    piece.several_frames |= chunk_ended_frame_ && out.pos > good_output;
    chunk_ended_frame_ |= wanted_ == 0 && chunk_yielded_;
    // When the room is full, zstd may hold more output although it has used up the input.
    piece.last = in.pos == in.size && (wanted_ == 0 || out.pos < out.size);
  }

  piece.bytes = room.first(out.pos);
  consumed_ = in.pos;
  within_chunk_ = !piece.last;
  if (piece.last) ++next_;
  return piece;
}

std::optional<Finding> Inflater::finish() {
  if (lost_ || wanted_ == 0) return std::nullopt;
  Finding cut{.rule = "compressed.cut-block"_rule,
              .message = "the zstd stream ends inside a block",
              .cause = "The producer did not complete its last flush."};
  if (!between_blocks()) {
    if (wanted_ > 2 * kBlockHeaderSize) {
      cut.message += formatted(", about {} bytes short of its end", wanted_ - kBlockHeaderSize);
    }
    return cut;
  }
  // A frame that is merely left open, as perf's is, can be closed with a last block. This one holds
  // a byte, since zstd holds a frame to its declared size only then.
  constexpr std::array<u8, kBlockHeaderSize + 1> kLastBlock{9, 0, 0, 0};
  std::array<u8, 8> room{};
  ZSTD_inBuffer in{kLastBlock.data(), kLastBlock.size(), 0};
  ZSTD_outBuffer out{room.data(), room.size(), 0};
  const size_t result = ZSTD_decompressStream(context_.get(), &out, &in);
  if (ZSTD_isError(result) != 0 || out.pos != 1) return cut;
  if (result == 0) return std::nullopt;
  return Finding{.rule = "compressed.unverified"_rule,
                 .message = "the last zstd frame promises a checksum, but ends without one"};
}

}  // namespace perfref
