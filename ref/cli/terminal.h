// Results go to standard output. Complaints and progress go to standard error.
#pragma once

#include <chrono>

#include "perfref/base/result.h"

namespace perfref::cli {

// Throws a Failure if the text cannot be written.
void print(std::string_view text);
void print_aside(std::string_view text);

// Prints a finding about a file, or about none, and returns the exit status that it calls for.
int complain(const Finding& finding, std::string_view file = {});

bool wants_colour();

// A line that shows how much of a file has been read, once that has taken a while, on a terminal.
class Progress {
 public:
  explicit Progress(std::string file);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  [[nodiscard]] auto handler() {
    return [this](u64 done, u64 total) { show(done, total); };
  }

 private:
  void show(u64 done, u64 total);  // A total of 0 is unknown.

  std::string file_;
  bool on_terminal_;
  bool shown_ = false;
  std::chrono::steady_clock::time_point due_;
};

}  // namespace perfref::cli
