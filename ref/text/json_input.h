#pragma once

#include <nlohmann/json.hpp>

#include "perfref/file/source.h"

namespace perfref {

using Json = nlohmann::json;

// Reads one JSON object after another. Each usually has a line to itself, but may span several, as
// jq prints them. Blank lines, comments that start with # or //, CRLF and a BOM are passed over,
// and so is an array around the objects.
class JsonInput {
 public:
  explicit JsonInput(Source& source) : source_(&source) {}

  // Nothing at the end. Throws a Failure for text that is not a JSON object.
  std::optional<Json> next();

  // Where the last object starts.
  [[nodiscard]] u64 line() const { return object_line_; }

 private:
  std::optional<char> next_char();
  bool skip_to_object();
  std::string read_object();
  Json parse(const std::string& text);

  Source* source_;
  Buffer block_ = Buffer(64 * kKiB);
  Bytes rest_;
  u64 offset_ = 0;
  u64 line_ = 1;
  u64 object_line_ = 1;
};

}  // namespace perfref
