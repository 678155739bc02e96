// The conformance vectors: recordings, each with a verdict, and with what a reader finds in it.
// docs/vectors.md describes them, and the language of their sources in topics/.
#pragma once

#include <vector>

#include "perfref/base/descriptor.h"
#include "perfref/base/result.h"

namespace perfref::vectors {

inline constexpr int kManifestVersion = 1;

enum class Verdict : u8 {
  accept,  // A reader succeeds, and finds the expected content.
  reject,  // Data is missing or cannot be decoded with certainty, and a reader says that it failed.
  either,  // The format is silent. A reader that succeeds finds the expected content, if any.
};

std::string_view verdict_name(Verdict verdict);

struct Capability {
  std::string_view name;
  std::string_view description;
};

std::span<const Capability> capabilities();

struct Vector {
  std::string id;  // topic/name/variant, in lower case letters, digits, dots and hyphens.
  std::string topic;
  Verdict verdict = Verdict::accept;
  std::string reason;
  std::vector<std::string> needs;  // Names of capabilities.
  std::string rule;                // What `perfref check` reports. Each must-reject vector has one.
  std::string source;              // Text for `perfref assemble`.
  std::string removed;             // A file to take out of the assembled directory.
  u64 stretch = 0;                 // Copies to make of the marked part of the assembled file.
  bool has_content = true;         // Always if it must be accepted, and never if it must not.
  bool large = false;              // Gigabytes, mostly sparse, or slow to make. Only on demand.

  // The outside readers, such as "perf-6.1", that found the expected content. A must-accept vector
  // that has none rests on the definition of the format alone.
  std::vector<std::string> confirmed_by;

  // The id with _ for each slash, and then ".data". It names a directory for some vectors.
  [[nodiscard]] std::string file_name() const;
};

// In the order of the sources. Nothing is assembled.
const std::vector<Vector>& all();

// Null if there is no such vector.
const Vector* find(std::string_view id);

// What the source text says, with no reader involved. Each string is a JSON object in the
// vocabulary of `perfref dump`, and has only the keys that the source states, at any depth. So a
// reader is held to these keys, and may print more. An array has all of its items.
//
// Values are spelled as `dump` spells them, except for integers: a number, a decimal string and a
// 0x string are all the same. Flags are in the order of their bits.
struct Content {
  u64 samples = 0;  // SAMPLE records. One that reads a group still counts once.

  // "attr" lines, in order, also where HEADER_ATTR records carry them.
  std::vector<std::string> events;

  // "feature" lines, in any order, also where HEADER_FEATURE records carry them. The file may have
  // more, such as DIR_FORMAT, and TRACING_DATA in a pipe.
  std::vector<std::string> features;

  // All records in file order, which for a directory is data, data.0, data.1 and so on. Left out
  // are those that only carry something: HEADER_ATTR, HEADER_FEATURE, HEADER_TRACING_DATA,
  // COMPRESSED and COMPRESSED2, and payloads. A reader that sorts by time is held to the samples
  // after a stable sort by `time`. Nothing if there are too many to list.
  std::optional<std::vector<std::string>> records;
};

// Nothing unless the vector has content.
std::optional<Content> expected_content(const Vector& vector);

// Makes the file or directory, whole or not at all, and the same bytes each time. Threads may call
// this at once for different paths.
Status write(const Vector& vector, const Path& path);

// Creates the folder, and writes each vector under its file name, its source to sources/, its
// content to expected/, and then manifest.json.
Status write_all(std::span<const Vector> vectors, const Path& folder);

}  // namespace perfref::vectors
