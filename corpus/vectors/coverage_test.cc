// What the vectors cover, judged by their sources against the tables of the reference.
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "corpus/vectors/topic.h"
#include "perfref/check/rules.h"
#include "perfref/format/record.h"

namespace perfref::vectors {
namespace {

using Json = nlohmann::json;
using Names = std::set<std::string>;

Names names_in(const Json& object, const char* key) { return object.value(key, Names()); }

// What the small must-accept vectors have.
struct Census {
  Names types;
  Names features;
  std::set<Names> feature_sets;
  std::set<Names> sample_types;
  std::set<Names> read_formats;  // Of events that sample READ.
  std::set<Names> trailers;
  std::map<std::string, std::set<int>> attr_sizes;
  std::set<u64> splits;

  Census() {
    for (const Vector& vector : all()) {
      if (vector.verdict == Verdict::accept) add(vector);
    }
  }

  void add(const Vector& vector) {
    const bool is_pipe = std::ranges::count(vector.needs, "pipe") != 0;
    Names present;
    for (const std::string& text : split(vector.source, '\n')) {
      if (!text.starts_with('{')) continue;
      const Json line = Json::parse(text);
      const auto type = line["type"].get<std::string>();
      types.insert(type);
      if (line.value("layout", "") == "dir") present.insert("DIR_FORMAT");
      if (type == "feature") present.insert(line["feature"].get<std::string>());
      if (type == "attr") add_attr(line["attr"], is_pipe);
      if (line.contains("events")) attr_sizes["EVENT_DESC"].insert(line["attr_size"].get<int>());
      if (line.contains("split")) splits.insert(line["split"][0].get<u64>());
      if (line.contains("sample_id")) add_trailer(line["sample_id"]);
    }
    if (is_pipe && present.contains("TRACING_DATA")) types.insert("HEADER_TRACING_DATA");
    features.insert(present.begin(), present.end());
    feature_sets.insert(present);
  }

  void add_attr(const Json& attr, bool is_pipe) {
    if (is_pipe) types.insert("HEADER_ATTR");
    attr_sizes[is_pipe ? "HEADER_ATTR" : "table"].insert(attr["size"].get<int>());
    const Names fields = names_in(attr, "sample_type");
    sample_types.insert(fields);
    if (fields.contains("READ")) read_formats.insert(names_in(attr, "read_format"));
  }

  void add_trailer(const Json& trailer) {
    Names keys;
    for (const auto& item : trailer.items()) keys.insert(item.key());
    trailers.insert(keys);
  }
};

// One test, since the census takes most of the time.
TEST(Coverage, HasEveryPartOfTheFormat) {
  const Census census;
  for (const Dialect dialect : {Dialect::perf, Dialect::simpleperf, Dialect::hiperf}) {
    for (u32 type = 0; type <= simpleperf::kLastType; ++type) {
      const RecordKind* kind = record_kinds(dialect).by_id(RecordType{type});
      // The pieces of a split record have no expected content.
      if (kind == nullptr || kind->name.starts_with("SIMPLEPERF_SPLIT")) continue;
      EXPECT_TRUE(census.types.contains(std::string(kind->name))) << kind->name;
    }
    for (u64 id = 0; id < 256; ++id) {
      const FeatureKind* kind = feature_kinds(dialect).by_id(FeatureId{id});
      if (kind == nullptr) continue;
      EXPECT_TRUE(census.features.contains(std::string(kind->name))) << kind->name;
    }
  }
  EXPECT_TRUE(census.feature_sets.contains({}));
  for (const Flag& flag : kSampleBits) {
    const std::string bit(flag.name);
    const auto among_two = [&](const Names& set) { return set.size() == 3 && set.contains(bit); };
    EXPECT_TRUE(census.sample_types.contains({bit})) << bit;
    EXPECT_TRUE(std::ranges::any_of(census.sample_types, among_two)) << bit;
  }
  EXPECT_EQ(census.read_formats.size(), size_t{1} << kReadBits.size());
  EXPECT_EQ(census.trailers.size(), 63);  // The empty subset is no trailer at all.
  for (const char* place : {"table", "EVENT_DESC", "HEADER_ATTR"}) {
    for (const int size : {64, 72, 80, 96, 104, 112, 120, 128, 136, 144, 176}) {
      EXPECT_TRUE(census.attr_sizes.at(place).contains(size)) << size << " in " << place;
    }
  }
  for (u64 position = 1; position <= RecordHeader::kSize; ++position) {
    EXPECT_TRUE(census.splits.contains(position)) << position;
  }
}

TEST(Coverage, HasEveryRule) {
  Names named;
  for (const Vector& vector : all()) named.insert(vector.rule);
  for (const RuleInfo& rule : rules()) {
    EXPECT_TRUE(named.contains(std::string(rule.id))) << "no vector names " << rule.id;
  }
}

TEST(Coverage, HasEveryKindOfFaultThatUsersHaveMet) {
  for (const std::string kind :
       {"no-block-completed", "lost-tail", "unfinished", "joined-streams", "flipped-byte",
        "attr-outgrew", "new-wrapper", "size-wraps", "straddle", "memory-grows", "missed-field",
        "one-layout-assumed", "feature-length", "optional-parts", "payload-as-records",
        "garbage-table", "blamed-round", "other-dialect"}) {
    const auto shows = [&](const Vector& vector) {
      return vector.id.starts_with("faults/" + kind + "/");
    };
    EXPECT_TRUE(std::ranges::any_of(all(), shows)) << kind;
  }
}

TEST(Catalog, HasEnoughVectorsAndNoTwoAlike) {
  EXPECT_GE(std::ranges::count(all(), Verdict::accept, &Vector::verdict), 800);
  EXPECT_GE(std::ranges::count(all(), Verdict::reject, &Vector::verdict), 200);
  Names files;
  std::map<std::string, std::string> sources;
  for (const Vector& vector : all()) {
    EXPECT_TRUE(files.insert(vector.file_name()).second) << vector.id;
    const auto [twin, is_new] =
        sources.emplace(vector.source.substr(vector.source.find("\n{")), vector.id);
    EXPECT_TRUE(is_new) << vector.id << " repeats " << twin->second;
  }
}

TEST(Catalog, ConfirmsOnlyVectorsThatMustBeAccepted) {
  for (const std::string& line : split(confirmations_text(), '\n')) {
    if (line.empty()) continue;
    const Vector* vector = find(split(line, ' ').front());
    EXPECT_TRUE(vector != nullptr && vector->verdict == Verdict::accept) << line;
  }
}

TEST(Catalog, DescribesEachVector) {
  for (const Vector& vector : all()) {
    SCOPED_TRACE(vector.id);
    EXPECT_EQ(vector.id.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789./-"),
              std::string::npos);
    EXPECT_TRUE(vector.reason.ends_with('.'));
    for (const std::string& need : vector.needs) {
      EXPECT_EQ(std::ranges::count(capabilities(), need, &Capability::name), 1) << need;
    }
    if (vector.verdict != Verdict::reject) continue;
    ASSERT_NE(find_rule(vector.rule), nullptr);
    EXPECT_EQ(find_rule(vector.rule)->severity, Severity::error);
  }
}

}  // namespace
}  // namespace perfref::vectors
