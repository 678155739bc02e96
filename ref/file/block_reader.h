#pragma once

#include <array>
#include <thread>

#include "perfref/base/channel.h"
#include "perfref/base/result.h"
#include "perfref/file/source.h"

namespace perfref {

// Reads a source in order, a block at a time. A large file is read ahead on a second thread.
class BlockReader {
 public:
  BlockReader(Source& source, u64 start);
  BlockReader(const BlockReader&) = delete;
  BlockReader& operator=(const BlockReader&) = delete;
  ~BlockReader() { ready_.close(); }

  // The next bytes before the offset `end`, which last until the next call. Empty if there are
  // none. Throws a Failure if the source does.
  Bytes next(u64 end);

 private:
  static constexpr size_t kQueued = 2;
  static constexpr size_t kBuffers = kQueued + 2;  // One more is being filled, and one read.

  Bytes read_block();

  Source* source_;
  bool reads_ahead_;
  size_t block_size_;
  std::unique_ptr<u8[]> buffers_;  // NOLINT(*-c-arrays): left untouched until they are needed.
  std::array<Mapping, kBuffers> windows_;  // In their place, if the source can be mapped.
  size_t filled_ = 0;
  u64 read_position_;
  u64 position_;
  Bytes rest_;
  Channel<Result<Bytes>> ready_{kQueued};
  std::jthread worker_;
};

}  // namespace perfref
