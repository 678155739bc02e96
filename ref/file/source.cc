#include "perfref/file/source.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "perfref/base/result.h"
#include "perfref/file/sink.h"

namespace perfref {
namespace {

class FileSource final : public Source {
 public:
  FileSource(Descriptor file, std::string name, Access access)
      : file_(std::move(file)), name_(std::move(name)), access_(access) {
    struct stat status{};
    if (fstat(file_.get(), &status) != 0) fail_system("read " + name_);
    if (S_ISREG(status.st_mode)) size_ = static_cast<u64>(status.st_size);
  }

  size_t read_some(u64 offset, std::span<u8> into) override {
    if (size_ && offset >= *size_) return 0;
    const ssize_t count = uninterrupted([&] {
      return size_ ? pread(file_.get(), into.data(), into.size(), static_cast<off_t>(offset))
                   : ::read(file_.get(), into.data(), into.size());
    });
    if (count < 0) fail_system("read " + name_);
    return static_cast<size_t>(count);
  }

  Mapping map(u64 offset, size_t size) override {
    if (access_ == Access::copied || offset >= size_.value_or(0)) return {};
    return {file_.get(), offset, static_cast<size_t>(std::min<u64>(size, *size_ - offset)),
            PROT_READ};
  }

  [[nodiscard]] std::optional<u64> size() const override { return size_; }

 private:
  Descriptor file_;
  std::string name_;
  Access access_;
  std::optional<u64> size_;
};

class MemorySource final : public Source {
 public:
  explicit MemorySource(Bytes bytes) : bytes_(bytes) {}

  size_t read_some(u64 offset, std::span<u8> into) override {
    const Bytes some = at_most(bytes_.subspan(at_most(bytes_, offset).size()), into.size());
    std::copy(some.begin(), some.end(), into.begin());
    return some.size();
  }

  [[nodiscard]] std::optional<u64> size() const override { return bytes_.size(); }

 private:
  Bytes bytes_;
};

class View final : public Source {
 public:
  View(Source& source, u64 start, Patches patches)
      : source_(&source), start_(start), patches_(std::move(patches)) {}

  size_t read_some(u64 offset, std::span<u8> into) override {
    const size_t count = source_->read_some(saturating_add(start_, offset), into);
    for (const auto& [at, bytes] : patches_) {
      const u64 end = std::min(at + bytes.size(), offset + count);
      for (u64 i = std::max(at, offset); i < end; ++i) into[i - offset] = bytes[i - at];
    }
    return count;
  }

  [[nodiscard]] std::optional<u64> size() const override { return *source_->size() - start_; }

 private:
  Source* source_;
  u64 start_;
  Patches patches_;
};

std::unique_ptr<Source> open_source(const Path& path, Access access) {
  return file_source(Descriptor::open(path, O_RDONLY), printable(path.native()), access);
}

std::vector<Input::Part> list_parts(const Path& directory, Access access) {
  std::vector<Input::Part> parts;
  for (const auto& entry : std::filesystem::directory_iterator(directory)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with("data.") || !entry.is_regular_file()) continue;
    parts.push_back({name, entry.file_size(),
                     [path = entry.path(), access] { return open_source(path, access); }});
  }
  // By number, so that the order does not depend on the file system.
  std::sort(parts.begin(), parts.end(), [](const auto& a, const auto& b) {
    return std::pair(a.name.size(), a.name) < std::pair(b.name.size(), b.name);
  });
  return parts;
}

}  // namespace

Buffer Source::read(u64 offset, size_t count) {
  Buffer bytes(count);
  size_t filled = 0;
  while (filled < count) {
    const size_t got = read_some(offset + filled, std::span(bytes).subspan(filled));
    if (got == 0) break;
    filled += got;
  }
  bytes.resize(filled);
  return bytes;
}

std::unique_ptr<Source> file_source(Descriptor file, std::string name, Access access) {
  return std::make_unique<FileSource>(std::move(file), std::move(name), access);
}

std::unique_ptr<Source> memory_source(Bytes bytes) { return std::make_unique<MemorySource>(bytes); }

std::unique_ptr<Source> view_of(Source& source, u64 start, Patches patches) {
  return std::make_unique<View>(source, start, std::move(patches));
}

std::unique_ptr<Source> spool(Bytes start, Source& pipe) {
  Descriptor copy = Descriptor::scratch_file();
  const auto sink = file_sink(Descriptor::duplicate(copy.get()), "a scratch file");
  sink->write(0, start);
  sink->copy(pipe, start.size());
  return file_source(std::move(copy), "a scratch file");
}

Input open_input(const Path& path, Access access) {
  if (path == "-")
    return {file_source(Descriptor::duplicate(STDIN_FILENO), "standard input", access)};
  std::error_code reported_on_opening;
  if (!is_directory(path, reported_on_opening)) return {open_source(path, access)};
  if (!exists(path / "data")) {
    fail("directory.no-data"_rule, "this directory has no file named data, so it is no recording",
         "To work on the recordings inside a directory, name each of them.");
  }
  return {open_source(path / "data", access), true, list_parts(path, access)};
}

}  // namespace perfref
