// Everything in a recording's main file but its records: header, attr table and feature table.
#pragma once

#include "perfref/file/listener.h"
#include "perfref/file/source.h"
#include "perfref/format/metadata.h"

namespace perfref {

// The VERSION feature ends in this until perfref's writer has finalized the recording.
inline constexpr std::string_view kUnfinishedMark = " (unfinished)";

struct Container {
  enum class State : u8 {
    finished,
    unfinished,  // The producer never finalized the header.
    truncated,   // It did, but the end of the file is gone.
  };

  struct AttrEntry {
    u64 offset = 0;
    std::optional<Section> ids;  // Some producers leave it out.
  };

  struct FeatureEntry {
    FeatureId id{};
    u64 offset = 0;  // In the table.
    Section section;
  };

  FileHeader header;
  Buffer header_bytes;
  u64 file_size = 0;  // 0 for a pipe.
  State state = State::finished;
  std::vector<AttrEntry> attrs;
  std::vector<FeatureEntry> features;  // Those that could be read.
  bool features_complete = true;       // If not, a feature's absence means nothing.
  Buffer event_types;

  // A finding about a field of the header, with its place and bytes.
  [[nodiscard]] Finding about_header(Rule rule, const std::string& field, std::string message,
                                     ByteOrder order) const;
};

// Nothing, unless a file that starts so has the magic number.
std::optional<ByteOrder> byte_order_of(Bytes start);

// Throws a Failure if no record can be read. A file layout that arrives through a pipe is copied,
// and `source` is replaced by the copy.
Container read_container(std::unique_ptr<Source>& source, Metadata& metadata, Listener& listener);

}  // namespace perfref
