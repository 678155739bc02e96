#include "perfref/file/sink.h"

#include <unistd.h>

#include "perfref/base/result.h"

namespace perfref {
namespace {

class DescriptorSink final : public Sink {
 public:
  DescriptorSink(Descriptor file, std::string name, bool seeks)
      : Sink(std::move(name)), file_(std::move(file)), seeks_(seeks) {}

  ssize_t write_some(u64 offset, Bytes bytes) override {
    const ssize_t count =
        seeks_ ? pwrite(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset))
               : ::write(file_.get(), bytes.data(), bytes.size());
    return count < 0 ? -errno : count;
  }

  void truncate(u64 size) override {
    // The write's own failure is the one to report.
    if (seeks_) std::ignore = ftruncate(file_.get(), static_cast<off_t>(size));
  }

 private:
  Descriptor file_;
  bool seeks_;
};

class MemorySink final : public Sink {
 public:
  explicit MemorySink(Buffer& bytes) : Sink("memory"), bytes_(&bytes) {}

  ssize_t write_some(u64 offset, Bytes bytes) override {
    bytes_->resize(std::max(bytes_->size(), static_cast<size_t>(offset) + bytes.size()));
    std::copy(bytes.begin(), bytes.end(), bytes_->data() + offset);
    return std::ssize(bytes);
  }

  void truncate(u64 size) override { bytes_->resize(static_cast<size_t>(size)); }

 private:
  Buffer* bytes_;
};

}  // namespace

void Sink::write(u64 offset, Bytes bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write_some(offset, bytes);
    if (count == -EINTR) continue;
    if (count <= 0) fail_system("write " + name_, count == 0 ? EIO : static_cast<int>(-count));
    offset += static_cast<u64>(count);
    bytes = bytes.subspan(static_cast<size_t>(count));
  }
}

void Sink::copy(Source& source, u64 offset) {
  Buffer block(256 * kKiB);
  while (const size_t count = source.read_some(offset, block)) {
    write(offset, Bytes(block).first(count));
    offset += count;
  }
}

std::unique_ptr<Sink> file_sink(Descriptor file, std::string name) {
  return std::make_unique<DescriptorSink>(std::move(file), std::move(name), true);
}

std::unique_ptr<Sink> pipe_sink(Descriptor pipe, std::string name) {
  return std::make_unique<DescriptorSink>(std::move(pipe), std::move(name), false);
}

std::unique_ptr<Sink> memory_sink(Buffer& bytes) { return std::make_unique<MemorySink>(bytes); }

}  // namespace perfref
