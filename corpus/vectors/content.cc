// What a vector holds, by its source text alone.
#include <nlohmann/json.hpp>

#include "corpus/vectors/stretch.h"
#include "corpus/vectors/topic.h"
#include "perfref/format/attr.h"

namespace perfref::vectors {
namespace {

using Json = nlohmann::ordered_json;

bool is_one_of(const std::string& word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

void sort_flags(Json& attr, const char* key, Flags flags) {
  if (!attr.contains(key)) return;
  const auto position = [&](const std::string& item) {
    return std::ranges::find(flags, item.substr(0, item.find('=')), &Flag::name);
  };
  auto names = attr[key].get<std::vector<std::string>>();
  std::ranges::stable_sort(names, {}, position);
  attr[key] = names;
}

void sort_flags(Json& attr) {
  sort_flags(attr, "sample_type", kSampleBits);
  sort_flags(attr, "read_format", kReadBits);
  sort_flags(attr, "flags", kAttrFlags);
  sort_flags(attr, "branch_sample_type", kBranchBits);
}

// Leaves out how the line is stored, and keeps what it says.
Json meaning_of(const std::string& text) {
  Json line = Json::parse(text);
  for (const char* key : {"compressed", "split", "set", "extra", "wire", "dialect"})
    line.erase(key);
  if (line["type"] == "HEADER_ATTR") line["type"] = "attr";
  if (line["type"] == "HEADER_FEATURE") line["type"] = "feature";
  if (line.contains("attr")) sort_flags(line["attr"]);
  if (line.contains("events")) {
    for (Json& event : line["events"]) sort_flags(event["attr"]);
  }
  return line;
}

}  // namespace

std::optional<Content> expected_content(const Vector& vector) {
  if (!vector.has_content) return std::nullopt;
  Content content{.records = std::vector<std::string>()};
  bool is_pipe = false;
  bool stretched = false;
  for (const std::string& text : split(vector.source, '\n')) {
    if (!text.starts_with('{')) continue;
    const Json line = meaning_of(text);
    const auto type = line["type"].get<std::string>();
    if (type == "bytes" && line["data"] == std::string(kStretchMark)) stretched = !stretched;
    if (type == "SAMPLE") content.samples += stretched ? vector.stretch : 1;
    if (type == "SAMPLE" && stretched) content.records.reset();
    if (type == "header") {
      is_pipe = line.value("layout", "") == "pipe";
    } else if (type == "attr") {
      content.events.push_back(line.dump());
    } else if (type == "feature") {
      const bool is_payload = is_pipe && line["feature"] == "TRACING_DATA";
      if (!is_payload && !line.contains("empty")) content.features.push_back(line.dump());
    } else if (content.records &&
               !is_one_of(type, {"part", "bytes", "patch", "truncate", "COMPRESSED", "COMPRESSED2",
                                 "HEADER_TRACING_DATA"})) {
      content.records->push_back(line.dump());
    }
  }
  return content;
}

}  // namespace perfref::vectors
