// How to run an implementation, and what it says that it can do. docs/conformance.md has the
// protocol.
#pragma once

#include <map>

#include "corpus/conform/results.h"
#include "corpus/harness/process.h"

namespace perfref::conform {

using harness::Args;

// What an adapter promises about the lines that it prints. It is held to whatever else it prints.
struct Promise {
  enum class Order : u8 { any, file, time };

  Order order = Order::any;
  bool everything = false;
  std::map<std::string, Lines> keys;  // By type of line.
};

struct AdapterOptions {
  std::string adapter;  // A shipped one's name, or a path.
  std::string program;
  Args command;  // In place of an adapter.
  std::string name;
  Lines lacks;
  double seconds = 20;
  u64 mebibytes = 2048;
};

class Adapter {
 public:
  // Throws a Failure if it cannot be run, or does not serve this suite.
  Adapter(const AdapterOptions& options, const std::string& suite);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const Promise& promise() const { return promise_; }
  [[nodiscard]] bool serves(std::string_view suite) const;
  [[nodiscard]] bool lacks(std::string_view capability) const;

  [[nodiscard]] harness::Launch to_read(const Path& file, bool count_is_enough) const;
  [[nodiscard]] harness::Launch to_write(const Path& text, const Path& file) const;
  [[nodiscard]] harness::Launch to_record(const Args& flags) const;

 private:
  void describe();
  [[nodiscard]] harness::Launch with_verb(const char* verb, const Args& args) const;

  harness::Launch launch_;
  bool takes_verbs_;
  std::string name_;
  Lines suites_;
  Lines lacks_;
  Promise promise_;
};

// The folder of the workload and of the shipped adapters, found from this program's own place.
Path bundled(std::string_view name);

// Pass, refused, unsupported, crashed or timed out, by how the program ended alone. Throws a
// Failure if it could not run at all.
Judgement judge_ending(const harness::Outcome& run);

}  // namespace perfref::conform
