// Watches the calls that the library makes to zstd and to operator new, and can make zstd fail.
// The linker routes those calls through probes.cc.
#pragma once

#include <atomic>
#include <cstddef>
#include <thread>

namespace perfref::test {

// Takes effect for as long as it lives. There can be one at a time.
struct Probe {
  Probe();
  Probe(const Probe&) = delete;
  Probe& operator=(const Probe&) = delete;
  ~Probe();

  [[nodiscard]] bool has_failed() const {
    return failing_zstd_call >= 0 && zstd_calls > failing_zstd_call;
  }

  std::atomic<int> compression_contexts = 0;
  std::atomic<int> decompression_contexts = 0;
  std::atomic<int> zstd_calls = 0;  // Those that make a context, compress or decompress.
  std::atomic<bool> decompressed_on_another_thread = false;
  std::atomic<std::size_t> largest_allocation = 0;

  int failing_zstd_call = -1;  // Counted from 0.
  const std::thread::id owner = std::this_thread::get_id();
};

}  // namespace perfref::test
