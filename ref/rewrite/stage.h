// A rewrite is a row of stages. Each is given a recording, and gives one to the next.
//
//   Reader -> Feed -> Stage -> ... -> Stage -> Destination -> Writer
//
// Stages see neither layout nor compression: events and features arrive as such, also from a pipe,
// and records arrive unwrapped. A file's events and features all come before its first record, and
// a pipe's may come at any time. A stage may hold a feature back until the end.
#pragma once

#include <memory>

#include "perfref/file/compressor.h"
#include "perfref/format/metadata.h"
#include "perfref/rewrite/ledger.h"

namespace perfref {

struct Form {
  // Of the records and features, as the stage is given them.
  ByteOrder order = ByteOrder::native;
  Dialect dialect = Dialect::perf;

  // Of the output.
  Layout layout = Layout::file;
  CompressionOptions compression;
  bool attrs_after_data = false;
  bool first_magic = false;
  Buffer event_types;
};

// All of this throws a Failure.
class Stage {
 public:
  Stage() = default;
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  virtual ~Stage() = default;

  void connect(Stage* next, Ledger& ledger);

  // Comes first. It comes again, with the compression, if the input turns out to be compressed.
  void set_form(Form form);
  void add_event(HeaderAttr event);
  void add_feature(FeatureId id, Buffer section);  // Replaces an earlier one.

  void add_record(const RawRecord& record) {
    if (!started_ || !is_kernel_record(record.type)) [[unlikely]]
      prepare_for(record);
    on_record(record);
  }

  // The next piece of the trace that follows an AUXTRACE record. It goes as far as the record did.
  void add_payload(Bytes piece);
  void finish();

 protected:
  // Unless it is overridden, each of these passes on what it is given.
  virtual void on_form(Form form) { next_->set_form(std::move(form)); }
  virtual void on_event(HeaderAttr event) { next_->add_event(std::move(event)); }
  virtual void on_feature(FeatureId id, Buffer section);
  virtual void on_record(const RawRecord& record) { next_->add_record(record); }

  // Before the first record, and after the last. A stage may add things in both.
  virtual void on_start() {}
  virtual void on_finish() {}

  // Encodes a record and passes it on, in the place of another.
  void pass(Record record, const Context& context, RawRecord original);
  void pass(Feature feature, const Context& context);

  // Notes that a record is left out, which is harm if it is a sample.
  void drop(const RawRecord& record, const std::string& why);
  void drop(FeatureId id, const std::string& why);

  // For the stage that makes a recording perf's own.
  void leave_dialect() { must_show_dialect_ = false; }

  // Of all that this stage has been given, up to and including the present call.
  [[nodiscard]] const Metadata& metadata() const { return metadata_; }
  [[nodiscard]] Stage& next() const { return *next_; }
  [[nodiscard]] Ledger& ledger() const { return *ledger_; }

 private:
  virtual void on_payload(Bytes piece) { next_->add_payload(piece); }
  void start();
  void show_dialect();
  void prepare_for(const RawRecord& record);

  Metadata metadata_;
  Stage* next_ = nullptr;
  Ledger* ledger_ = nullptr;
  Buffer encoded_;
  bool started_ = false;
  bool must_show_dialect_ = true;
  bool awaits_payload_ = false;
};

using Stages = std::vector<std::unique_ptr<Stage>>;

}  // namespace perfref
