// Where a writer's bytes go.
#pragma once

#include "perfref/file/source.h"

namespace perfref {

class Sink {
 public:
  explicit Sink(std::string name) : name_(std::move(name)) {}
  virtual ~Sink() = default;

  // Like pwrite, but returns -errno. A pipe ignores the offset.
  virtual ssize_t write_some(u64 offset, Bytes bytes) = 0;

  // Takes back a write that failed half-way, where that is possible.
  virtual void truncate(u64 size) = 0;

  // These write everything, through short writes and signals, or throw a Failure.
  void write(u64 offset, Bytes bytes);
  void copy(Source& source, u64 offset);  // All that it has from there on, to the same place.

 private:
  std::string name_;
};

std::unique_ptr<Sink> file_sink(Descriptor file, std::string name);
std::unique_ptr<Sink> pipe_sink(Descriptor pipe, std::string name);
std::unique_ptr<Sink> memory_sink(Buffer& bytes);

// Creates a file of a recording: "data" first, and then for a directory "data.0" and so on.
using Output = std::function<std::unique_ptr<Sink>(const std::string& name)>;

}  // namespace perfref
