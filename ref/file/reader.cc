#include "perfref/file/reader.h"

#include "perfref/file/stream.h"

namespace perfref {

// Stands between the streams and the caller's listener, to complete each finding's place.
class Reader::State final : public Listener {
 public:
  State(Input files, Listener* listener)
      : input(std::move(files)), listener_(listener != nullptr ? listener : &deaf_) {
    container = read_container(input.main, metadata, *this);
    notice_unfinished_mark();
    judge_directory();
    stream_.emplace(*input.main, main_range(), metadata, *this);
  }

  const RawRecord* next() {
    if (collecting_tracing_data_ || !stream_ || !stream_->next_is_usual(record_)) [[unlikely]] {
      if (!next_of_any_kind()) return nullptr;
    }
    record_.number = records_++;
    samples_ += record_.type == RecordType::sample ? 1 : 0;
    return &record_;
  }

  Bytes next_payload() {
    try {
      const Bytes piece = stream_ ? stream_->next_payload() : Bytes();
      if (collecting_tracing_data_) collect_tracing_data(piece);
      return piece;
    } catch (...) {
      give_up();
      return {};
    }
  }

  void on_fault(const Finding& fault) override {
    if (status) status = std::unexpected(in_this_part(fault));
    listener_->on_fault(in_this_part(fault));
  }

  void on_oddity(const Finding& oddity) override { listener_->on_oddity(in_this_part(oddity)); }
  void on_chunk(const ChunkSummary& chunk) override { listener_->on_chunk(chunk); }
  void on_progress(u64 bytes_read) override { listener_->on_progress(bytes_read); }

  Input input;
  Metadata metadata;
  Container container;
  Status status;

 private:
  using End = RecordStream::End;

  [[nodiscard]] Finding in_this_part(Finding finding) const {
    finding.place.part = input.name_of(record_.part);
    return finding;
  }

  [[gnu::noinline]] bool next_of_any_kind() {
    try {
      while (collecting_tracing_data_) next_payload();
      while (stream_ && !stream_->next(record_)) open_next_part();
      if (stream_) learn();
    } catch (...) {
      give_up();
    }
    return stream_.has_value();
  }

  [[nodiscard]] bool is_finished() const { return container.state == Container::State::finished; }

  [[nodiscard]] RecordStream::Range main_range() const {
    const Section data = container.header.data;
    if (metadata.layout == Layout::pipe) return {FileHeader::kPipeSize, UINT64_MAX, End::of_input};
    if (data.size == 0 && !is_finished()) return {data.offset, UINT64_MAX, End::cut_off};
    const bool whole = data.end() <= container.file_size;
    return {data.offset, data.end(), whole ? End::of_section : End::cut_off};
  }

  // An unfinished directory has the feature's bit, though not yet its section.
  void judge_directory() {
    const auto bit = static_cast<size_t>(FeatureId::dir_format);
    if (metadata.layout == Layout::pipe || !container.header.features(metadata.order)[bit]) return;
    const auto format = metadata.feature<DirFormat>(FeatureId::dir_format);
    if (format && format->version == 0) return;
    metadata.layout = Layout::directory;
    if (!input.parts.empty() || (input.is_directory && !is_finished())) return;
    on_fault({.rule = "directory.parts-missing"_rule,
              .message = "the header says that the records are in data.N files, and there are none",
              .place = {.offset = FileHeader::kSizeWithoutFeatures},
              .cause = input.is_directory ? "Was the directory copied in part?"
                                          : "Name the directory, and not the file inside it."});
  }

  void notice_unfinished_mark() {
    const auto version = metadata.feature<StringFeature>(FeatureId::version);
    if (metadata.layout == Layout::pipe || !version ||
        !version->value.value.ends_with(kUnfinishedMark)) {
      return;
    }
    container.state = Container::State::unfinished;
    // With no feature table in the way, whole records may lie beyond the last size written.
    if (stream_ && container.header.features(metadata.order).none()) {
      stream_->end_differently(UINT64_MAX, End::cut_off);
    }
  }

  void learn() {
    metadata.learn(record_);
    if (record_.type == RecordType::header_feature) notice_unfinished_mark();
    collecting_tracing_data_ = record_.type == RecordType::header_tracing_data;
  }

  // A pipe's tracing data is the same feature as a file's.
  void collect_tracing_data(Bytes piece) {
    if (tracing_data_.size() + piece.size() > limits::kFeatureBytes) {
      fail("limit.exceeded"_rule,
           formatted("the tracing data is larger than {} bytes", limits::kFeatureBytes));
    }
    append(tracing_data_, piece);
    if (!piece.empty()) return;
    collecting_tracing_data_ = false;
    if (!tracing_data_.empty() && status) {
      metadata.set_feature(FeatureId::tracing_data, std::exchange(tracing_data_, {}));
    }
  }

  void open_next_part() {
    if (record_.part == 0) end_of_records_ = stream_->end_of_records();
    stream_.reset();
    if (metadata.layout != Layout::directory || record_.part == input.parts.size()) {
      record_.part = 0;
      if (!is_finished()) report_incomplete();
      return;
    }
    part_ = input.parts[record_.part++].open();
    const bool cut_off = container.state == Container::State::unfinished;
    stream_.emplace(*part_, RecordStream::Range{.reason = cut_off ? End::cut_off : End::of_input},
                    metadata, *this);
  }

  void report_incomplete() {
    const std::string saved = formatted("{} can be recovered, in {}", counted(samples_, "sample"),
                                        counted(records_, "whole record"));
    if (container.state == Container::State::unfinished) {
      const bool ours = container.header.data.size != 0;
      on_fault({.rule = "file.unfinished"_rule,
                .message = formatted("the recording is unfinished{}: {}",
                                     ours ? "" : " (data.size is still 0)", saved),
                .place = {.offset = end_of_records_},
                .cause = "The recorder was killed, ran out of disk, or is still running."});
      return;
    }
    const u64 data_end = container.header.data.end();
    const std::string where =
        data_end > container.file_size
            ? counted(data_end - container.file_size, "byte") + " before its data should end"
            : "after its data but inside its features";
    on_fault({.rule = "file.truncated"_rule,
              .message = formatted("the file is truncated {}: {}", where, saved),
              .place = {.offset = container.file_size},
              .cause = "The header was finalized, so the end was lost afterwards, as in a copy."});
  }

  // Called while an exception is being handled.
  void give_up() {
    Finding fault = attempt([] { throw; }).error();
    if (!fault.place.offset && fault.rule != kSystemError) fault.place.offset = record_.offset;
    on_fault(fault);
    stream_.reset();
    collecting_tracing_data_ = false;
  }

  Listener deaf_;
  Listener* listener_;
  std::unique_ptr<Source> part_;
  std::optional<RecordStream> stream_;
  RawRecord record_;
  u64 records_ = 0;
  u64 samples_ = 0;
  u64 end_of_records_ = 0;
  bool collecting_tracing_data_ = false;
  Buffer tracing_data_;
};

Result<Reader> Reader::open(const Path& path, Listener* listener) {
  return attempt([&] { return must(open(open_input(path), listener)); });
}

Result<Reader> Reader::open(const Path& path, Access access) {
  return attempt([&] { return must(open(open_input(path, access))); });
}

Result<Reader> Reader::open(Input input, Listener* listener) {
  return attempt([&] { return Reader(std::make_unique<State>(std::move(input), listener)); });
}

Reader::Reader(std::unique_ptr<State> state) : state_(std::move(state)) {}
Reader::Reader(Reader&& other) noexcept = default;
Reader& Reader::operator=(Reader&& other) noexcept = default;
Reader::~Reader() = default;

[[gnu::flatten]] const RawRecord* Reader::next() { return state_->next(); }
Bytes Reader::next_payload() { return state_->next_payload(); }
const Status& Reader::status() const { return state_->status; }
const Metadata& Reader::metadata() const { return state_->metadata; }
const Container& Reader::container() const { return state_->container; }
const Input& Reader::input() const { return state_->input; }

Place Reader::place_of(const RawRecord& record) const {
  Place place = place_in(input(), record);
  place.record = record.number;
  place.subject = record_name(record.type, metadata().dialect);
  return place;
}

Place place_in(const Input& input, const RawRecord& record) {
  return {.part = input.name_of(record.part),
          .offset = record.offset,
          .inner_offset = record.compressed ? std::optional(record.inner_offset) : std::nullopt};
}

}  // namespace perfref
