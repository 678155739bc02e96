#pragma once

#include "perfref/check/check.h"

namespace perfref {

// Adds up what has been read of an input, for a handler that may be empty.
class ProgressMeter {
 public:
  ProgressMeter(const Input& input, ProgressHandler handler)
      : handler_(std::move(handler)), total_(input.main->size().value_or(0)) {
    for (const Input::Part& part : input.parts) total_ += part.size;
  }

  void advance(u64 bytes) {
    done_ += bytes;
    if (handler_) handler_(done_, total_);
  }

 private:
  ProgressHandler handler_;
  u64 total_;
  u64 done_ = 0;
};

}  // namespace perfref
