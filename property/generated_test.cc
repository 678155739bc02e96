// What holds of every recording that the generator can make, and that it can make enough of them.
#include <set>

#include "any_recording.h"
#include "property/generator_laws.h"
#include "support.h"

namespace perfref::generator {
namespace {

using Law = std::function<void(const Content&, const Form&)>;

void for_seeds(u64 count, const Law& law) {
  for (u64 seed = 0; seed < count; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Choices choices(seed);
    const Content content(choices);
    ASSERT_NO_THROW(law(content, choose_form(choices)));
  }
}

TEST(Generated, IsValid) {
  for_any_recording([](const Content& content, const Form& form, Choices&) {
    require_valid(write_files(content, form));
  });
}

TEST(Generated, DecodesToWhatWasEncoded) {
  for_any_recording([](const Content& content, const Form& form, Choices&) {
    require_content(write_files(content, form), content);
  });
}

TEST(Generated, MeansTheSameInAnyForm) {
  for_any_recording([](const Content& content, const Form& form, Choices&) {
    require_same_meaning(write_files(content, form), write_files(content, {}));
  });
}

TEST(Generated, IsTheSameAfterDumpAndAssemble) {
  for_any_recording([](const Content& content, const Form& form, Choices&) {
    const Files files = write_files(content, form);
    const Files again = require_round_trip(files);
    require_content(again, content);
    const bool is_plain = form.chunking == Chunking::none && !form.always_valid;
    require(!is_plain || again == files, "a plain recording keeps its bytes");
  });
}

std::string in_one_file(const Content& content, Form form) {
  if (form.layout == Layout::directory) form.layout = Layout::pipe;
  return std::string(as_text(write_files(content, form).at("data")));
}

TEST(Generated, ReadsTheSameInPiecesOfAnySize) {
  for_any_recording([](const Content& content, const Form& form, Choices&) {
    const std::string file = in_one_file(content, form);
    const test::Reading pieces =
        test::read_all(test::as_pipe(file, *rc::gen::inRange<size_t>(1, 300)));
    RC_ASSERT(static_cast<bool>(gave(pieces, test::read_all(file).records)));
  });
}

// Only a pipe that ends between two records has nothing to show that more was to come.
TEST(Generated, CutAtAnyByteGivesAPrefixAndAFault) {
  for_any_recording([](const Content& content, const Form& form, Choices& cuts) {
    const std::string file = in_one_file(content, form);
    std::set<u64> between_records;
    Reader reader = must(Reader::open(test::as_file(file)));
    while (const RawRecord* record = reader.next()) between_records.insert(record->offset);
    const std::string records = test::read_all(file).records;
    for (int i = 0; i < 8; ++i) {
      const size_t size = cuts.index(file.size());
      const test::Reading cut = test::read_all(file.substr(0, size));
      RC_ASSERT(records.starts_with(cut.records));
      RC_ASSERT(!cut.faults.empty() ||
                (form.layout != Layout::file && between_records.contains(size)));
    }
  });
}

TEST(Generated, IsTheSameForTheSameSeed) {
  const auto make = [](u64 seed) {
    Choices choices(seed);
    const Content content(choices);
    return write_files(content, choose_form(choices));
  };
  EXPECT_EQ(make(7), make(7));
  EXPECT_NE(make(7), make(8));
}

TEST(Generated, BreaksEachLawOnceItIsChanged) {
  Choices choices(3);
  Content content(choices);
  const Files files = write_files(content, {});
  content.items.front().record.misc = 1;
  EXPECT_THROW(require_content(files, content), Violation);
  Files changed = write_files(content, {});
  EXPECT_THROW(require_same_meaning(files, changed), Violation);
  changed["data"].pop_back();
  EXPECT_THROW(require_valid(changed), Violation);
}

// What a reader finds in the generated files, whatever the generator meant to put there.
struct Tally {
  void add(const Files& files) {
    Reader reader = must(Reader::open(input_of(files)));
    const Metadata& metadata = reader.metadata();
    std::vector<u64> cuts;
    while (const RawRecord* record = reader.next()) {
      types.insert(record->type);
      largest = std::max(largest, record->bytes.size());
      if (record->type == RecordType::sample) add_sample(*metadata.event_of(*record));
      if (is_compressed_record(record->type)) cuts.push_back(record->inner_offset);
      if (record->compressed) add_splits(*record, std::exchange(cuts, {}));
    }
    for (const auto& [id, section] : metadata.features()) features.insert(id);
    for (const Event& event : metadata.events) attr_sizes.insert(event.attr.size);
    forms.emplace(metadata.layout, metadata.order);
    most_cpus = std::max(most_cpus, metadata.context().cpus_available);
    most_events = std::max(most_events, metadata.events.size());
  }

  void add_sample(const Event& event) {
    sample_bits |= event.attr.sample_type;
    if (event.attr.samples(sample_bit("READ"))) read_bits |= event.attr.read_format;
  }

  void add_splits(const RawRecord& record, const std::vector<u64>& cuts) {
    for (const u64 cut : cuts) {
      if (cut >= record.inner_offset) splits.insert(cut - record.inner_offset);
    }
  }

  std::set<RecordType> types;
  std::set<FeatureId> features;
  std::set<u32> attr_sizes;
  std::set<std::pair<Layout, ByteOrder>> forms;
  std::set<u64> splits;  // How many bytes of a record lay before the start of a chunk.
  u64 sample_bits = 0;
  u64 read_bits = 0;
  size_t largest = 0;
  size_t most_events = 0;
  u32 most_cpus = 0;
};

TEST(Generated, ReachesAllOfTheFormat) {
  Tally tally;
  for_seeds(100, [&](const Content& content, const Form& form) {
    const Files files = write_files(content, form);
    require_valid(files);
    tally.add(files);
  });
  for (const RecordKind& kind : record_kinds(Dialect::perf).common) {
    EXPECT_TRUE(tally.types.contains(kind.id)) << kind.name;
  }
  for (const FeatureKind& kind : feature_kinds(Dialect::perf).common) {
    EXPECT_TRUE(tally.features.contains(kind.id)) << kind.name;
  }
  for (u64 split = 0; split <= 64; ++split) EXPECT_TRUE(tally.splits.contains(split)) << split;
  EXPECT_EQ(tally.sample_bits, known_bits(kSampleBits));
  EXPECT_EQ(tally.read_bits, known_bits(kReadBits));
  EXPECT_EQ(tally.attr_sizes,
            (std::set<u32>{64, 72, 80, 96, 104, 112, 120, 128, 136, 144, 176, 192}));
  EXPECT_EQ(tally.forms.size(), 6) << "three layouts, in two byte orders";
  EXPECT_EQ(tally.largest, 65528);
  EXPECT_EQ(tally.most_cpus, 256);
  EXPECT_GT(tally.most_events, 2);
}

}  // namespace
}  // namespace perfref::generator
