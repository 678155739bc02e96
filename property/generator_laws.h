// What must hold of recordings. The properties and the fuzzers share these, and each throws a
// Violation that says what does not hold.
#pragma once

#include <stdexcept>

#include "perfref/check/report.h"
#include "perfref/file/reader.h"
#include "perfref/file/staged_output.h"
#include "property/generator.h"

namespace perfref::generator {

// Not a Failure, so that no `attempt` can take it for a verdict on the input.
struct Violation : std::logic_error {
  using std::logic_error::logic_error;
};

void require(bool holds, std::string_view law, std::string_view detail = {});

std::string dumped(const Files& files);
// The recording that a text describes. Empty if it is over a MiB: a line can ask for any size.
Result<Files> assembled(std::string_view text);

// A note, or a warning of a legal shape that trips perf.
bool is_legal(const Report::Entry& entry);

// All that `check` finds is legal.
void require_valid(const Files& files);

// Every record and feature is read back, in order, with each field that it was given.
void require_content(const Files& files, const Content& content);

void require_same_meaning(const Files& first, const Files& second);

// For any recording that reads without a fault: its dump assembles to one that means the same.
// Returns that one.
Files require_round_trip(const Files& files);

}  // namespace perfref::generator
