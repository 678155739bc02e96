#pragma once

#include <sys/types.h>

#include <cerrno>
#include <filesystem>
#include <string>
#include <utility>

namespace perfref {

using Path = std::filesystem::path;

// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { close(); }

  // These throw a Failure. What they create is private to its owner, as recordings hold secrets.
  static Descriptor open(const Path& path, int flags);
  static Descriptor duplicate(int number);
  static Descriptor scratch_file();  // Has no name, so it goes when it is closed.
  // Takes the result of a system call that makes a descriptor.
  static Descriptor adopt(int result, const std::string& action);

  void close();
  [[nodiscard]] int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

// Repeats a system call that a signal interrupted.
auto uninterrupted(auto call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

}  // namespace perfref
