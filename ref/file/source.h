// Where a reader's bytes come from. All of this throws a Failure when the system refuses.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "perfref/base/bytes.h"
#include "perfref/base/descriptor.h"

namespace perfref {

class Source {
 public:
  virtual ~Source() = default;

  // Reads some bytes, or none at the end.
  virtual size_t read_some(u64 offset, std::span<u8> into) = 0;

  // Nothing for a pipe, which can only be read in order.
  [[nodiscard]] virtual std::optional<u64> size() const = 0;

  // Comes back short only at the end.
  Buffer read(u64 offset, size_t count);
};

std::unique_ptr<Source> file_source(Descriptor file, std::string name);
std::unique_ptr<Source> memory_source(Bytes bytes);

// Copies a pipe, of which `start` has been read already, to a scratch file.
std::unique_ptr<Source> spool(Bytes start, Source& pipe);

// The files of a recording.
struct Input {
  struct Part {
    std::string name;
    u64 size = 0;
    std::function<std::unique_ptr<Source>()> open;
  };

  std::unique_ptr<Source> main;
  bool is_directory = false;
  std::vector<Part> parts;  // data.0, data.1 and so on.
};

// A file, a directory, or "-" for standard input.
Input open_input(const Path& path);

}  // namespace perfref
