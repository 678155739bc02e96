// The reference against every vector, and the vectors as files.
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "corpus/harness/files.h"
#include "corpus/vectors/topic.h"
#include "perfref/check/check.h"
#include "perfref/text/dump.h"

namespace perfref::vectors {
namespace {

using Json = nlohmann::json;
using Strings = std::vector<std::string>;

std::optional<u64> as_integer(const Json& value) {
  const std::string text = value.is_string() ? value.get<std::string>() : value.dump();
  char* end = nullptr;
  const u64 number = std::strtoull(text.c_str(), &end, text.starts_with("0x") ? 16 : 10);
  return !text.empty() && *end == '\0' ? std::optional(number) : std::nullopt;
}

// As the comment on Content says.
bool agrees(const Json& expected, const Json& found) {
  if (expected.is_array()) return found.is_array() && std::ranges::equal(expected, found, agrees);
  if (expected.is_object()) {
    for (const auto& [key, value] : expected.items()) {
      if (!found.contains(key) || !agrees(value, found[key])) return false;
    }
    return true;
  }
  return expected == found || (as_integer(expected) && as_integer(expected) == as_integer(found));
}

void expect_lines(const Strings& expected, const std::vector<Json>& found) {
  ASSERT_EQ(expected.size(), found.size());
  for (size_t i = 0; i < found.size(); ++i) {
    ASSERT_TRUE(agrees(Json::parse(expected[i]), found[i])) << expected[i] << "\n" << found[i];
  }
}

std::string dumped(const Path& path) {
  std::string text;
  Reader reader = must(Reader::open(path));
  must(dump(reader, {}, [&](std::string_view lines) { text += lines; }));
  return text;
}

void expect_content(const std::string& text, const Content& content) {
  std::vector<Json> events;
  std::vector<Json> records;
  std::map<std::string, Json> features;
  const std::set<std::string> carriers{"header",     "part",        "bytes",
                                       "COMPRESSED", "COMPRESSED2", "HEADER_TRACING_DATA"};
  for (const std::string& each : split(text, '\n')) {
    if (each.empty()) continue;
    Json line = Json::parse(each);
    const auto type = line["type"].get<std::string>();
    if (type == "attr" || type == "HEADER_ATTR") {
      events.emplace_back(line)["type"] = "attr";
    } else if (type == "feature" || type == "HEADER_FEATURE") {
      (features[line["feature"]] = line)["type"] = "feature";
    } else if (!carriers.contains(type)) {
      records.push_back(line);
    }
  }
  expect_lines(content.events, events);
  expect_lines(*content.records, records);
  for (const std::string& feature : content.features) {
    expect_lines({feature}, {features[Json::parse(feature)["feature"]]});
  }
}

// A vector has the finding that it names. If it has content, any other finding is a note, or a
// warning behind a limit of some reader.
void expect_findings(const Vector& vector, const Report& report) {
  const auto is_withheld = [&](const Report::Entry& entry) {
    return entry.finding.rule.id == vector.rule && vector.rule.starts_with("reader.");
  };
  bool named = vector.rule.empty() || std::ranges::any_of(report.withheld, is_withheld);
  for (const Report::Entry& entry : report.entries) {
    const bool is_named = entry.finding.rule.id == vector.rule;
    named |= is_named;
    if (vector.has_content) {
      const bool may_warn = is_named || vector.rule.starts_with("reader.");
      EXPECT_LE(may_warn ? Severity::warning : Severity::note, entry.severity)
          << to_string(entry.finding);
    }
  }
  EXPECT_TRUE(named) << vector.rule << " is not found, but "
                     << (report.entries.empty() ? "nothing" : to_string(report.entries[0].finding));
}

std::map<std::string, std::string> bytes_at(const Path& path) {
  if (!is_directory(path)) return {{"", harness::read_file(path)}};
  std::map<std::string, std::string> files;
  for (const Path& file : harness::files_in(path))
    files[file.filename()] = harness::read_file(file);
  return files;
}

void expect_right(const Vector& vector, const harness::TempDir& scratch) {
  const Path path = scratch / "first";
  must(write(vector, path));
  const Report report = must(check(path));
  expect_findings(vector, report);
  const std::optional<Content> content = expected_content(vector);
  if (content) {
    EXPECT_EQ(report.samples, content->samples);
  }
  if (vector.large) return;
  if (content && content->records) expect_content(dumped(path), *content);
  must(write(vector, scratch / "second"));
  EXPECT_TRUE(bytes_at(path) == bytes_at(scratch / "second")) << "the bytes differ each time";
}

void expect_all_right(bool large) {
  const harness::TempDir scratch;
  for (const Vector& vector : all()) {
    if (vector.large != large) continue;
    SCOPED_TRACE(vector.id);
    const Status status = attempt([&] { expect_right(vector, scratch); });
    EXPECT_TRUE(status) << to_string(status.error());
  }
}

TEST(Reference, FindsWhatEachSourceStates) { expect_all_right(false); }
TEST(Reference, ReadsTheLargeVectors) { expect_all_right(true); }

// The topics that are left out vary only fields, and property/ has those.
TEST(Reference, AssemblesItsOwnDumpOfEachVector) {
  const harness::TempDir scratch;
  const std::set<std::string> left_out{"attrs", "read-format", "records", "samples", "trailers"};
  for (const Vector& vector : all()) {
    if (!vector.has_content || vector.large || left_out.contains(vector.topic)) continue;
    must(write(vector, scratch / "first"));
    const Vector again{.id = vector.id, .source = dumped(scratch / "first")};
    must(write(again, scratch / "second"));
    EXPECT_EQ(dumped(scratch / "second"), again.source) << vector.id;
  }
}

TEST(Manifest, DescribesTheFilesBesideIt) {
  const harness::TempDir folder;
  const std::vector<Vector> some{*find("matrix/plain/dir"), *find("framing/size-zero/file")};
  must(write_all(some, folder / "new"));
  must(write_all(some, folder / "new"));
  const Path root = folder / "new";
  const Json manifest = Json::parse(harness::read_file(root / "manifest.json"));
  EXPECT_EQ(manifest["version"], 1);
  EXPECT_EQ(manifest["capabilities"].size(), capabilities().size());

  const Json& sound = manifest["vectors"][0];
  EXPECT_EQ(sound["file"], "matrix_plain_dir.data");
  EXPECT_EQ(sound["needs"], Json::array({"directory"}));
  EXPECT_EQ(sound["samples"], 3);
  EXPECT_TRUE(exists(root / "matrix_plain_dir.data/data.1"));
  EXPECT_EQ(harness::read_file(root / sound["source"].get<std::string>()), some[0].source);
  EXPECT_TRUE(harness::read_file(root / sound["expected"].get<std::string>())
                  .ends_with("\"time\":5000003000,\"period\":250003}\n"));

  const Json& broken = manifest["vectors"][1];
  EXPECT_EQ(broken["verdict"], "reject");
  EXPECT_EQ(broken["rule"], "record.size");
  EXPECT_FALSE(broken.contains("samples"));
}

}  // namespace
}  // namespace perfref::vectors
