// The one generator of valid recordings. What a recording says is chosen apart from how it is
// written, so that one content can be written in many forms that must all mean the same.
//
//   Choices choices(seed);
//   const Content content(choices);
//   const Files files = write_files(content, choose_form(choices));
#pragma once

#include "perfref/file/sink.h"
#include "perfref/format/metadata.h"
#include "property/generator_choices.h"

namespace perfref::generator {

// Whether to use all of the format, or only what perf 6.1 and its successors read.
enum class Reach : u8 { everything, perf_6_1 };

struct Content {
  struct Item {
    Record record;
    const Event* event = nullptr;
    Bytes payload;
  };

  Content() = default;
  explicit Content(Choices& choices, Reach reach = Reach::everything);

  Metadata metadata;  // In the native byte order.
  std::vector<Feature> features;
  std::vector<Item> items;
  std::deque<Buffer> storage;  // What the features and records borrow from.

  [[nodiscard]] Context context(ByteOrder order, const Event* event = nullptr) const {
    Context ordered = metadata.context(event);
    ordered.order = order;
    return ordered;
  }
};

enum class Chunking : u8 {
  none,
  packed,      // As perfref's recorder does it.
  ended,       // A frame in each chunk. From here on, chunks are cut at any byte of a record.
  open,        // One frame that is flushed and never ended, as perf does it.
  mixed,       // A frame ends now and then.
  cut_blocks,  // One open frame, which is also cut inside its blocks.
};

struct Form {
  Layout layout = Layout::file;
  ByteOrder order = ByteOrder::little;
  bool attrs_after_data = false;
  bool always_valid = false;
  size_t parts = 1;  // Of a directory, beside its main file.
  Chunking chunking = Chunking::none;
  RecordType compressed_type = RecordType::compressed;
  size_t chunk_size = 4096;  // The usual most that a chunk yields.
  u64 seed = 0;              // For where the chunks and the parts are cut.
};

// These records carry the metadata or other records, so they are no part of a content.
constexpr bool is_from_form(RecordType type) {
  using enum RecordType;
  return is_compressed_record(type) || type == header_attr || type == header_feature ||
         type == header_tracing_data || type == header_build_id;
}

Form choose_form(Choices& choices, Reach reach = Reach::everything);

// A recording as bytes that have no form yet. Unlike a content, it can be wrong in any way.
struct Pieces {
  struct Item {
    Buffer bytes;  // At least a record's header.
    Buffer payload;
    bool operator==(const Item&) const = default;
  };

  ByteOrder order = ByteOrder::little;
  std::vector<HeaderAttr> events;
  std::map<FeatureId, Buffer> features;
  std::vector<Item> records;
};

// The rest throw a Failure.
Pieces pieces_of(const Content& content, ByteOrder order);

// The byte order is that of the pieces.
void write(const Pieces& pieces, const Form& form, Output output);

// A recording in memory. A directory has more than one file, and the main one is always "data".
using Files = std::map<std::string, Buffer>;
Files write_files(const Pieces& pieces, const Form& form);
inline Files write_files(const Content& content, const Form& form) {
  return write_files(pieces_of(content, form.order), form);
}
inline void write(const Content& content, const Form& form, Output output) {
  write(pieces_of(content, form.order), form, std::move(output));
}

// The files must outlast it.
Input input_of(const Files& files);
Files one_file(Bytes bytes);

// Nothing, if its files hold more than `most` bytes.
std::optional<Files> read_files(const Path& path, size_t most);

}  // namespace perfref::generator
