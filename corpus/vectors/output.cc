// Vectors as files.
#include <format>

#include "corpus/harness/files.h"
#include "corpus/vectors/stretch.h"
#include "perfref/text/assemble.h"
#include "perfref/text/json_string.h"

namespace perfref::vectors {
namespace {

namespace fs = std::filesystem;

// Recordings are private by default, and these hold nothing of anyone's.
void publish(StagedOutput& output, bool is_directory) {
  permissions(output.present_path(), is_directory ? fs::perms{0755} : fs::perms{0644});
  if (is_directory) {
    for (const auto& part : fs::directory_iterator(output.present_path())) {
      permissions(part, fs::perms{0644});
    }
  }
  output.commit(StagedOutput::Earlier::replace);
}

std::string json_list(std::vector<std::string> words) {
  for (std::string& word : words) word = to_json_string(word);
  return std::format("[{}]", joined(words, ", "));
}

// Writes the vector's files, and returns its entry of the manifest.
std::string write_with_entry(const Vector& vector, const Path& folder) {
  must(write(vector, folder / vector.file_name()));
  const std::string text_name = Path(vector.file_name()).replace_extension("jsonl");
  harness::write_file(folder / "sources" / text_name, vector.source);
  std::string entry = std::format(
      R"("id": "{}", "topic": "{}", "file": "{}", "verdict": "{}", "reason": {}, "needs": {}, )"
      R"("confirmed_by": {}, "source": "sources/{}")",
      vector.id, vector.topic, vector.file_name(), verdict_name(vector.verdict),
      to_json_string(vector.reason), json_list(vector.needs), json_list(vector.confirmed_by),
      text_name);
  if (!vector.rule.empty()) entry += std::format(R"(, "rule": "{}")", vector.rule);

  const std::optional<Content> content = expected_content(vector);
  if (content) entry += std::format(R"(, "samples": {})", content->samples);
  if (content && content->records) {
    std::string lines;
    for (const auto* list : {&content->events, &content->features, &*content->records}) {
      for (const std::string& line : *list) lines += line + "\n";
    }
    harness::write_file(folder / "expected" / text_name, lines);
    entry += std::format(R"(, "expected": "expected/{}")", text_name);
  }
  return "{" + entry + "}";
}

}  // namespace

Status write(const Vector& vector, const Path& path) {
  Status status = attempt([&] {
    std::optional<StagedOutput> output;
    bool directory = false;
    must(assemble(*memory_source(as_bytes(vector.source)), [&](bool is_directory) -> StagedOutput& {
      directory = is_directory;
      // What an earlier run left of a broken directory would not be known for a recording.
      if (is_directory) remove_all(path);
      return output.emplace(path, is_directory);
    }));
    if (!vector.removed.empty()) remove(output->present_path() / vector.removed);
    if (vector.stretch != 0) stretch(output->main_file(), vector.stretch);
    publish(*output, directory);
  });
  if (!status && status.error().rule == kBadInput) status.error().place.part = vector.id;
  return status;
}

Status write_all(std::span<const Vector> vectors, const Path& folder) {
  return attempt([&] {
    create_directories(folder / "sources");
    create_directories(folder / "expected");
    std::vector<std::string> described;
    for (const auto& [name, description] : capabilities()) {
      described.push_back(std::format(R"("{}": {})", name, to_json_string(description)));
    }
    std::vector<std::string> entries;
    for (const Vector& vector : vectors) entries.push_back(write_with_entry(vector, folder));
    harness::write_file(
        folder / "manifest.json",
        std::format("{{\"version\": {},\n\"capabilities\": {{\n{}\n}},\n\"vectors\": [\n{}\n]}}\n",
                    kManifestVersion, joined(described, ",\n"), joined(entries, ",\n")));
  });
}

}  // namespace perfref::vectors
