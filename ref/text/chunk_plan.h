#pragma once

#include "perfref/file/writer.h"

namespace perfref {

struct ChunkShape {
  RecordType type = RecordType::compressed;
  int level = 3;
  Compressor::Frame frame = Compressor::Frame::ended;
  bool checksum = true;
  size_t hold = 0;  // Compressed bytes that are left for the next chunk, or for none.
};

// Writes one file's records with compressed records cut just where the text says. A chunk stays
// open, and all after it waits, while a later record may still begin in it. Throws a Failure.
class ChunkPlan {
 public:
  ChunkPlan(Writer& writer, ByteOrder order, size_t part)
      : writer_(&writer), order_(order), part_(part) {}

  void open_chunk(ChunkShape shape);

  // The pieces go to the open chunks before the last, and the rest to the last. If there are too
  // few, more are opened.
  void add_compressed(Bytes bytes, std::span<const u64> pieces);

  enum class Content : u8 { record, bytes };
  void add_plain(Bytes bytes, Content content);

  void flush() { write_first(waiting_.size()); }

 private:
  struct Item {
    std::optional<ChunkShape> chunk;
    Content content = Content::bytes;
    Buffer bytes;
  };

  void write_first(size_t count);
  void write_plain(Bytes bytes, Content content);
  Buffer compress(const ChunkShape& shape, Bytes bytes);

  Writer* writer_;
  ByteOrder order_;
  size_t part_;
  std::deque<Item> waiting_;
  size_t waiting_size_ = 0;
  ChunkShape last_shape_;
  std::optional<Compressor> compressor_;
  int level_ = 0;
  bool frame_open_ = false;
  Buffer held_;
};

}  // namespace perfref
