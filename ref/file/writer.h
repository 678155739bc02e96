// The one writer: add events and features, write records, then finalize.
//
// A file is valid at every moment. Until it is finalized, its header names no features: they travel
// as records at the start of the data, and data.size advances after each write. Finalizing adds
// the feature table, and then a header whose data starts after those records. perf refuses an attr
// table with a tracepoint unless the tracing data is a feature, so such attrs travel as records
// too.
//
// After a failure every call fails, and the output holds what was written before. Destruction
// writes nothing.
#pragma once

#include <deque>
#include <map>

#include "perfref/file/compressor.h"
#include "perfref/file/sink.h"
#include "perfref/format/header.h"

namespace perfref {

// What perfref puts in the VERSION feature.
std::string_view producer_version();

struct WriterOptions {
  Layout layout = Layout::file;
  ByteOrder order = ByteOrder::native;
  CompressionOptions compression;

  // Lets events be added after records. The file is then valid up to the first such event, until
  // it is finalized. A pipe always allows it.
  bool attrs_after_data = false;

  // Turn it off for output that nobody sees unfinished. It then holds only what it was given.
  bool always_valid = true;

  // For writing old files again.
  bool first_magic = false;
  Buffer event_types;
};

class Writer {
 public:
  Writer(Output output, WriterOptions options);

  // The attr grows if a field in use needs it. In a table, all grow to the size of the largest.
  Status add_event(const Attr& attr, std::vector<u64> ids);

  // For an event that turns up late. A table that is already written stays behind, unused.
  void move_attrs_after_data() { options_.attrs_after_data = true; }

  // Replaces an earlier one. The section must be in the writer's byte order.
  Status set_feature(FeatureId id, Buffer section);

  // Adds a data.N file to a directory, and returns its part number. Part 0 is the main file.
  Result<size_t> add_part();

  // Buffers one encoded record. The kernel's are compressed, if compression is on.
  Status write(Bytes record, size_t part = 0);

  // Writes bytes as they are, and at once: whole records, compressed or not, or a payload.
  // Threads may call this at the same time for different parts of a sealed directory.
  Status write_through(Bytes bytes, size_t part = 0);

  Status flush();

  // Ends a directory's main file early, since perf looks at data.N only once that has its features.
  // Set every feature first, if only to a placeholder.
  Status seal();

  Status finalize();

  // Of all parts together.
  [[nodiscard]] u64 size() const;

 private:
  struct Part {
    std::unique_ptr<Sink> sink;
    u64 size = 0;
    Buffer ready;
    Buffer to_compress;
    Status status;
  };

  Status guarded(size_t part, const std::function<void()>& work);
  void start();
  Buffer early_records();
  [[nodiscard]] bool hides_attr_table() const;
  void publish(Part& part, Bytes bytes);
  void compress_pending(Part& part);
  void flush(Part& part);
  static void append_to(Part& part, Bytes bytes);
  Buffer attr_table(u64 offset);
  void write_features(const std::map<FeatureId, Buffer>& features);
  [[nodiscard]] std::map<FeatureId, Buffer> unfinished_features() const;
  void write_header();

  Output output_;
  WriterOptions options_;
  Context context_;
  Compressor compressor_;
  std::deque<Part> parts_{1};
  std::vector<HeaderAttr> events_;
  std::map<FeatureId, Buffer> features_;
  FileHeader header_;
  u64 first_record_ = 0;
  u64 attr_table_size_ = 0;
  bool started_ = false;
  bool table_is_stale_ = false;
  bool sealed_ = false;
};

}  // namespace perfref
