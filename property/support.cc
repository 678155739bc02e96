#include "support.h"

#include <cstdlib>

namespace perfref::test {
namespace {

class PipeSource final : public Source {
 public:
  PipeSource(std::string_view bytes, size_t piece_size) : bytes_(bytes), piece_size_(piece_size) {}

  size_t read_some(u64 offset, std::span<u8> into) override {
    EXPECT_EQ(offset, position_) << "a pipe cannot seek";
    const std::string_view piece = bytes_.substr(position_, std::min(piece_size_, into.size()));
    std::copy(piece.begin(), piece.end(), into.begin());
    position_ += piece.size();
    return piece.size();
  }

  [[nodiscard]] std::optional<u64> size() const override { return std::nullopt; }

 private:
  std::string_view bytes_;
  size_t piece_size_;
  size_t position_ = 0;
};

struct Collector final : Listener {
  void on_fault(const Finding& fault) override { reading.faults.emplace_back(fault.rule.id); }
  void on_oddity(const Finding& oddity) override { reading.oddities.emplace_back(oddity.rule.id); }
  void on_chunk(const ChunkSummary& chunk) override { reading.yields.push_back(chunk.yield); }

  Reading reading;
};

bool is_carrier(RecordType type) {
  return is_compressed_record(type) || type == RecordType::header_attr ||
         type == RecordType::header_feature;
}

}  // namespace

Input as_file(std::string_view bytes) { return {memory_source(as_bytes(bytes))}; }

Input as_pipe(std::string_view bytes, size_t piece_size) {
  return {std::make_unique<PipeSource>(bytes, piece_size)};
}

Reading read_all(Input input) {
  Collector collector;
  Reading& reading = collector.reading;
  Result<Reader> reader = Reader::open(std::move(input), &collector);
  if (!reader) {
    collector.on_fault(reader.error());
    return reading;
  }
  while (const RawRecord* record = reader->next()) {
    if (is_carrier(record->type)) continue;
    ++reading.count;
    reading.records += as_text(record->bytes);
    for (Bytes piece = reader->next_payload(); !piece.empty(); piece = reader->next_payload()) {
      reading.records += as_text(piece);
    }
  }
  EXPECT_EQ(reader->status().has_value(), reading.faults.empty());
  return reading;
}

Reader read_through(Input input) {
  Reader reader = must(Reader::open(std::move(input)));
  while (reader.next() != nullptr) {
  }
  must(reader.status());
  return reader;
}

testing::AssertionResult gave(const Reading& reading, std::string_view records,
                              const Strings& faults) {
  if (reading.faults != faults) {
    return testing::AssertionFailure()
           << "the faults are " << testing::PrintToString(reading.faults);
  }
  if (reading.records == records) return testing::AssertionSuccess();
  const auto same = std::ranges::mismatch(records, reading.records).in1 - records.begin();
  return testing::AssertionFailure() << "read " << reading.records.size() << " bytes in place of "
                                     << records.size() << ", and the first " << same << " agree";
}

Wire samples(size_t count, u64 first_time, Order order) {
  Wire all(order);
  for (size_t i = 0; i < count; ++i)
    all.add(witness::sample(first_time + i, 0x1000 + i % 97, order));
  return all;
}

Wire noise_records(size_t count, size_t size, u32 type) {
  Wire all;
  for (unsigned i = 0; i < count; ++i)
    all.add(Wire().raw(witness::noise(size - 8, i)).record(type));
  return all;
}

ScratchDirectory::ScratchDirectory() {
  std::string name = std::filesystem::temp_directory_path() / "perfref-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail_system("make a scratch directory");
  path_ = name;
}

ScratchDirectory::~ScratchDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace perfref::test
