// Where a reader's bytes come from. All of this throws a Failure when the system refuses.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "perfref/base/descriptor.h"
#include "perfref/base/mapping.h"

namespace perfref {

class Source {
 public:
  virtual ~Source() = default;

  // Reads some bytes, or none at the end.
  virtual size_t read_some(u64 offset, std::span<u8> into) = 0;

  // Nothing for a pipe, which can only be read in order.
  [[nodiscard]] virtual std::optional<u64> size() const = 0;

  // The same bytes without a copy, from a multiple of the page size on. False if they must be read.
  virtual Mapping map(u64 /*offset*/, size_t /*size*/) { return {}; }

  // Comes back short only at the end.
  Buffer read(u64 offset, size_t count);
};

// Mapping is faster where little of each record is looked at. But if the file shrinks meanwhile,
// the process gets SIGBUS.
enum class Access : u8 { copied, mapped };

std::unique_ptr<Source> file_source(Descriptor file, std::string name,
                                    Access access = Access::copied);
std::unique_ptr<Source> memory_source(Bytes bytes);

// Another source's bytes from `start` on, with some of them replaced. It must outlast the view.
using Patches = std::map<u64, Buffer>;
std::unique_ptr<Source> view_of(Source& source, u64 start = 0, Patches patches = {});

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

  // Part 0 is the main file, which has no name unless it lies in a directory.
  [[nodiscard]] std::string name_of(size_t part) const {
    if (part > 0) return parts[part - 1].name;
    return is_directory ? "data" : "";
  }
};

using OpenInput = std::function<Input()>;

// A file, a directory, or "-" for standard input.
Input open_input(const Path& path, Access access = Access::copied);

}  // namespace perfref
