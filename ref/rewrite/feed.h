// The start of a rewrite. It takes a recording's layout and compression off its content.
#pragma once

#include "perfref/file/reader.h"
#include "perfref/rewrite/destination.h"
#include "perfref/rewrite/progress.h"

namespace perfref {

// What is left unset stays as it is in the input.
struct FormRequest {
  std::optional<Layout> layout;
  std::optional<bool> compress;
  std::optional<int> level;
  std::optional<RecordType> compressed_type;
  std::optional<bool> attrs_after_data;
};

// Takes a recording's records in reading order. All of this throws a Failure.
class RecordConsumer {
 public:
  virtual ~RecordConsumer() = default;
  virtual void add_record(const RawRecord& record) = 0;

  // Follows each record that is not the kernel's: first the pieces, if any, then an empty one.
  virtual void add_payload(Bytes piece) = 0;
};

// Throws the reader's first fault.
void copy_records(Reader& reader, std::derived_from<RecordConsumer> auto& consumer) {
  const Status& status = reader.status();
  for (const RawRecord* record = reader.next(); record != nullptr && status;
       record = reader.next()) {
    consumer.add_record(*record);
    if (is_kernel_record(record->type)) continue;
    for (bool more = true; more;) {
      const Bytes piece = reader.next_payload();
      consumer.add_payload(piece);
      more = !piece.empty();
    }
  }
  must(status);
}

// Follows a reader's progress, and notes the one thing that it passes over without a fault.
class StrayTextListener final : public Listener {
 public:
  StrayTextListener(ProgressMeter& meter, Ledger& ledger) : meter_(meter), ledger_(ledger) {}

  void on_progress(u64 bytes_read) override { meter_.advance(bytes_read); }
  void on_oddity(const Finding& oddity) override;

 private:
  ProgressMeter& meter_;
  Ledger& ledger_;
};

class Feed final : public RecordConsumer {
 public:
  // The metadata is the reader's, and has learned from each record by the time that it comes here.
  Feed(const Metadata& metadata, const FormRequest& request, Stages stages, Ledger& ledger)
      : metadata_(metadata), request_(request), stages_(std::move(stages)), ledger_(ledger) {}

  void start(const Input& input, const Container& container, OpenRecording open);

  void add_record(const RawRecord& record) override {
    if (is_kernel_record(record.type)) [[likely]]
      return first_->add_record(record);
    add_other(record);
  }

  void add_payload(Bytes piece) override;
  void finish() { first_->finish(); }

 private:
  void add_other(const RawRecord& record);
  void add_new_events();
  void add_feature(FeatureId id, Buffer section);
  void add_padded_feature(FeatureId id, Bytes section);
  void choose_compression(RecordType usual_type);

  const Metadata& metadata_;
  FormRequest request_;
  Stages stages_;
  Ledger& ledger_;
  Stage* first_ = nullptr;
  Form form_;
  size_t events_ = 0;
  std::optional<Buffer> tracing_data_;
};

}  // namespace perfref
