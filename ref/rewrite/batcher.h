#pragma once

#include <future>

#include "perfref/file/writer.h"

namespace perfref {

// Hands records to a writer in batches, in order. Two batches at a time are compressed on threads
// of their own. All of this throws a Failure.
class Batcher {
 public:
  explicit Batcher(Writer& writer) : writer_(&writer) {}

  void compress_from_now(CompressionOptions options, ByteOrder order);
  void switch_to(size_t part);

  void add_compressible(Bytes record) {
    if (compressors_.empty()) return add_plain(record);
    if (!batch_.plain.empty() || batch_.to_compress.size() >= kCompressedBatch) submit();
    append(batch_.to_compress, record);
  }

  void add_plain(Bytes bytes) {
    if (batch_.plain.size() >= kPlainBatch) submit();
    append(batch_.plain, bytes);
  }

  // Afterwards, the writer has all that was added.
  void drain();

  [[nodiscard]] size_t part() const { return part_; }

 private:
  static constexpr size_t kPlainBatch = 256 * kKiB;  // Stays in the cache until it is written.
  static constexpr size_t kCompressedBatch = 2 * kMiB;
  static constexpr size_t kThreads = 2;  // More would pass 64 MiB at the highest levels.

  struct Batch {
    Buffer to_compress;
    Buffer plain;  // Follows the above.
    Buffer packed;
  };

  void submit();
  Batch write_oldest();
  void write(Batch& batch);

  Writer* writer_;
  size_t part_ = 0;
  Batch batch_;
  std::vector<Compressor> compressors_;
  size_t submitted_ = 0;
  std::deque<std::future<Batch>> jobs_;  // Last, so that they end before their compressors do.
};

}  // namespace perfref
