// The start of a rewrite. It takes a recording's layout and compression off its content.
#pragma once

#include "perfref/file/container.h"
#include "perfref/rewrite/destination.h"

namespace perfref {

// What is left unset stays as it is in the input.
struct FormRequest {
  std::optional<Layout> layout;
  std::optional<bool> compress;
  std::optional<int> level;
  std::optional<RecordType> compressed_type;
  std::optional<bool> attrs_after_data;
};

// All of this throws a Failure.
class Feed {
 public:
  // The metadata is the reader's, and has learned from each record by the time that it comes here.
  Feed(const Metadata& metadata, const FormRequest& request, Stages stages, Ledger& ledger)
      : metadata_(metadata), request_(request), stages_(std::move(stages)), ledger_(ledger) {}

  void start(const Input& input, const Container& container, OpenRecording open);

  void add_record(const RawRecord& record) {
    if (is_kernel_record(record.type)) [[likely]]
      return first_->add_record(record);
    add_other(record);
  }

  // Follows each record that is not the kernel's: first the pieces, if any, then an empty one.
  void add_payload(Bytes piece);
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
