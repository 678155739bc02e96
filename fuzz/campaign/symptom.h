// How a program failed, in words that are the same for each input that hits the same fault.
#pragma once

#include <array>
#include <csignal>

#include "corpus/harness/process.h"

namespace perfref::fuzz {

inline constexpr std::array kFatalSignals{SIGSEGV, SIGABRT, SIGBUS, SIGFPE, SIGILL};

struct Symptom {
  enum class Kind : u8 { crash, hang, memory, wrong_count, refusal };

  Kind kind = Kind::crash;
  std::string summary;
  bool located = false;  // The summary names a place in the code, so it tells faults apart.
  std::string details;   // For people. It differs from one input to the next.

  // A program that is stopped early could have been either.
  [[nodiscard]] bool is_runaway() const { return kind == Kind::hang || kind == Kind::memory; }
};

// Nothing, if the program succeeded or was stopped. Crashes include the reports of sanitizers, and
// the panics and uncaught exceptions of Rust, Go, Python and Java.
std::optional<Symptom> symptom_of(const harness::Outcome& outcome);

// The exit status and the line that most likely says why, without its numbers and quotations.
std::string response_of(const harness::Outcome& outcome);

// Each is cut at a length that no message has.
std::vector<std::string_view> lines_of(std::string_view text);

}  // namespace perfref::fuzz
