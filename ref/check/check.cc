#include "perfref/check/check.h"

#include "perfref/check/record_rules.h"

namespace perfref {
namespace {

class Validator final : public Listener {
 public:
  explicit Validator(const ProgressHandler& progress) : progress_(&progress) {}

  Report run(const OpenInput& open) {
    Result<Reader> reader = attempt([&] { return must(Reader::open(open(), this)); });
    if (reader) {
      inspect(*reader);
    } else {
      report_.add(std::move(reader.error()));
      report_.not_checked("anything else, since no record can be read");
    }
    if (system_error_) fail(std::move(*system_error_));
    report_.conclude();
    return std::move(report_);
  }

 private:
  void inspect(Reader& reader) {
    total_ = reader.input().main->size().value_or(0);
    for (const Input::Part& part : reader.input().parts) total_ += part.size;

    Inspection inspection{reader, reader.metadata(), report_};
    RecordRules& records = records_.emplace(inspection);
    while (const RawRecord* record = reader.next()) {
      if (!records.check(*record)) break;
    }
    records.finish();
    check_container(inspection);
    check_events(inspection);
    check_features(inspection);
    report_.producer = reader.metadata().producer();
    records_.reset();
  }

  void on_fault(const Finding& fault) override {
    if (fault.rule == kSystemError) {
      system_error_ = fault;
    } else if (records_) {
      records_->on_fault(fault);
    } else {
      report_.add(fault);
    }
  }

  void on_oddity(const Finding& oddity) override { report_.add(oddity); }
  void on_chunk(const ChunkSummary& chunk) override { records_->on_chunk(chunk); }

  void on_progress(u64 bytes_read) override {
    done_ += bytes_read;
    if (*progress_) (*progress_)(done_, total_);
  }

  const ProgressHandler* progress_;
  Report report_;
  std::optional<RecordRules> records_;
  std::optional<Finding> system_error_;
  u64 done_ = 0;
  u64 total_ = 0;
};

}  // namespace

Result<Report> check(const OpenInput& open, const ProgressHandler& progress) {
  return attempt([&] { return Validator(progress).run(open); });
}

Result<Report> check(const Path& path, const ProgressHandler& progress) {
  return check([&] { return open_input(path); }, progress);
}

Result<Report> check(Input input, const ProgressHandler& progress) {
  return check([&] { return std::move(input); }, progress);
}

}  // namespace perfref
