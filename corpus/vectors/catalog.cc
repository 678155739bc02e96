// The list of vectors, and what each needs of a reader.
#include <algorithm>
#include <array>

#include "corpus/vectors/topic.h"

namespace perfref::vectors {
namespace {

constexpr auto kCapabilities = std::to_array<Capability>({
    {"pipe", "Reads the pipe layout, saved to a file"},
    {"directory", "Reads a directory with data and data.N files"},
    {"big-endian", "Reads big-endian recordings"},
    {"zstd", "Decompresses records. A reader that cannot should refuse, and not show nothing"},
    {"compressed2", "Knows COMPRESSED2, type 83"},
    {"auxtrace", "Takes recordings with hardware traces"},
    {"tracepoints", "Takes recordings with tracepoints and tracing data"},
    {"stat", "Takes the output of perf stat record and perf sched stats"},
    {"old-forms", "Reads the headers and records that only old releases wrote"},
    {"simpleperf", "Reads the dialect of Android's simpleperf"},
    {"hiperf", "Reads the dialect of OpenHarmony's hiperf"},
    {"decode-records", "Decodes the fields of records, and so notices when they do not fit"},
    {"decode-features", "Decodes feature sections, and so notices when they are damaged"},
    {"large", "Reads files of several GiB, or with millions of records"},
});

// Text in a source that calls for a capability. The others are stated with @needs.
constexpr auto kSigns = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"pipe", R"("layout": "pipe")"},
    {"directory", R"("layout": "dir")"},
    {"big-endian", R"("endian": "big")"},
    {"zstd", R"({"type": "COMPRESSED)"},
    {"zstd", R"("compress": )"},
    {"compressed2", R"({"type": "COMPRESSED2")"},
    {"auxtrace", R"({"type": "AUXTRACE)"},
    {"tracepoints", "TRACING_DATA"},
    {"stat", R"({"type": "STAT)"},
    {"stat", R"({"type": "SCHEDSTAT)"},
    {"simpleperf", "SIMPLEPERF_"},
    {"hiperf", "HIPERF_"},
});

std::vector<Vector> expand_all() {
  std::vector<Vector> vectors;
  const Variables common = expand_topic({"common", common_text()}, {}, vectors);
  for (const EmbeddedFile& topic : topic_files()) expand_topic(topic, common, vectors);

  std::map<std::string, std::vector<std::string>> confirmed;
  for (const std::string& line : split(confirmations_text(), '\n')) {
    const std::vector<std::string> words = split(line, ' ');
    if (!words.empty()) confirmed[words[0]].assign(words.begin() + 1, words.end());
  }
  for (Vector& vector : vectors) {
    for (const auto& [name, sign] : kSigns) {
      if (vector.source.contains(sign) && std::ranges::count(vector.needs, name) == 0) {
        vector.needs.emplace_back(name);
      }
    }
    vector.confirmed_by = std::move(confirmed[vector.id]);
  }
  return vectors;
}

}  // namespace

std::string_view verdict_name(Verdict verdict) {
  return verdict == Verdict::accept ? "accept" : verdict == Verdict::reject ? "reject" : "either";
}

std::span<const Capability> capabilities() { return kCapabilities; }

std::string Vector::file_name() const {
  std::string name = id + ".data";
  std::ranges::replace(name, '/', '_');
  return name;
}

const std::vector<Vector>& all() {
  static const std::vector<Vector> vectors = expand_all();
  return vectors;
}

const Vector* find(std::string_view id) {
  const auto found = std::ranges::find(all(), id, &Vector::id);
  return found == all().end() ? nullptr : &*found;
}

}  // namespace perfref::vectors
