// Drives the library's writer into memory, through writes that a test can shorten or fail.
#pragma once

#include "perfref/file/writer.h"
#include "perfref/format/decoder.h"
#include "support.h"

namespace perfref::test {

// The files of one recording.
class Disk {
 public:
  // Given the number of a write and its size, says how many bytes it takes, or gives -errno.
  using Behaviour = std::function<ssize_t(size_t write, size_t size)>;

  explicit Disk(Behaviour behaviour = {}) : behaviour_(std::move(behaviour)) {}

  Output output(Layout layout) {
    return [this, layout](const std::string& name) {
      return std::make_unique<File>(*this, files[name], layout == Layout::pipe);
    };
  }

  Input input() {
    Input input = as_file(files["data"]);
    for (const auto& [name, bytes] : files) {
      if (name == "data") continue;
      input.is_directory = true;
      input.parts.push_back({name, bytes.size(), [&file = bytes] { return as_file(file).main; }});
    }
    return input;
  }

  std::map<std::string, std::string> files;
  size_t writes = 0;

 private:
  class File final : public Sink {
   public:
    File(Disk& disk, std::string& bytes, bool is_pipe)
        : Sink("the disk"), disk_(&disk), bytes_(&bytes), is_pipe_(is_pipe) {}

    ssize_t write_some(u64 offset, Bytes bytes) override {
      const size_t write = disk_->writes++;
      const ssize_t count =
          disk_->behaviour_ ? disk_->behaviour_(write, bytes.size()) : std::ssize(bytes);
      if (count <= 0) return count;
      if (is_pipe_) offset = bytes_->size();
      bytes_->resize(std::max<size_t>(bytes_->size(), offset));
      bytes_->replace(offset, count, as_text(bytes.first(count)));
      return count;
    }

    void truncate(u64 size) override {
      if (!is_pipe_) bytes_->resize(size);
    }

   private:
    Disk* disk_;
    std::string* bytes_;
    bool is_pipe_;
  };

  Behaviour behaviour_;
};

// Little-endian on any machine, as the witness's records are.
inline Writer writer_for(Disk& disk, WriterOptions options) {
  options.order = ByteOrder::little;
  return {disk.output(options.layout), options};
}

inline void add_event(Writer& writer, const witness::Event& event = {}) {
  Attr attr;
  decode(as_bytes(event.attr().bytes()), attr, {.order = ByteOrder::little});
  must(writer.add_event(attr, event.ids));
}

inline void write_each(Writer& writer, const Wire& records, size_t part = 0) {
  for (std::string_view rest = records.bytes(); !rest.empty();) {
    const size_t size = witness::integer_at(rest, 6, 2);
    must(writer.write(as_bytes(rest.substr(0, size)), part));
    rest.remove_prefix(size);
  }
}

// A whole recording of the default event. It throws the writer's first failure.
inline void write_recording(Disk& disk, const WriterOptions& options, const Wire& records) {
  Writer writer = writer_for(disk, options);
  add_event(writer);
  write_each(writer, records);
  must(writer.finalize());
}

inline std::string written(const WriterOptions& options, const Wire& records) {
  Disk disk;
  write_recording(disk, options, records);
  return disk.files["data"];
}

}  // namespace perfref::test
