#include "perfref/rewrite/repair.h"

#include "perfref/file/feature_records.h"
#include "perfref/rewrite/repair_salvage.h"
#include "perfref/rewrite/repair_settle.h"
#include "perfref/rewrite/repair_sieve.h"

namespace perfref {
namespace {

// Adds to an outline what the records declare.
class Survey final : public RecordConsumer {
 public:
  explicit Survey(Outline start) : outline(std::move(start)) { outline.describe_to(metadata); }

  void add_record(const RawRecord& record) override {
    outline.has_samples |= record.type == RecordType::sample;
    if (is_kernel_record(record.type)) return;
    outline.is_compressed |= is_compressed_record(record.type);
    outline.has_wide_records |= simpleperf::is_wide(static_cast<u32>(record.type));
    in_tracing_data_ = record.type == RecordType::header_tracing_data;
    const size_t known = metadata.events.size();
    metadata.learn(record);
    if (metadata.events.size() > known) {
      outline.events.push_back({metadata.events[known].attr, metadata.events[known].ids});
    }
    if (const std::optional<FeatureId> id = carried_feature(record, metadata.order)) {
      add_feature(*id, record.body().subspan(sizeof(FeatureId)));
    }
  }

  void add_payload(Bytes piece) override {
    if (!in_tracing_data_) return;
    if (tracing_data_.size() < limits::kFeatureBytes) append(tracing_data_, piece);
    if (piece.empty() && !tracing_data_.empty()) {
      add_feature(FeatureId::tracing_data, std::exchange(tracing_data_, {}));
    }
  }

  Outline outline;
  Metadata metadata;

 private:
  void add_feature(FeatureId id, Bytes section) {
    outline.features[id] = without_padding(id, section, metadata.context());
  }

  bool in_tracing_data_ = false;
  Buffer tracing_data_;
};

bool shows_damage(const Report::Entry& entry) {
  return entry.severity == Severity::error || entry.finding.rule == "directory.parts-ignored"_rule;
}

// The faults that writing the recording again mends by itself.
void note_rewritten(const Report& report, Ledger& ledger) {
  constexpr const char* kRewrapped = "the compressed records, so that every perf reads them";
  static constexpr auto kMended = std::to_array<std::pair<Rule, const char*>>({
      {"file.unfinished"_rule, "the header, which the recorder never finalized"},
      {"attr.entry-size"_rule, "the attr table, with entries of the right size"},
      {"compressed.empty"_rule, kRewrapped},
      {"compressed.overlong"_rule, kRewrapped},
      {"compressed.several-frames"_rule, kRewrapped},
      {"compressed.newer-type"_rule, kRewrapped},
      {"directory.parts-ignored"_rule, "feature DIR_FORMAT, which makes readers open data.N"},
  });
  for (const Report::Entry& entry : report.entries) {
    for (const auto& [rule, text] : kMended) {
      if (entry.finding.rule == rule) ledger.note(Effect::rebuilt, text);
    }
    if (entry.finding.rule == "directory.parts-missing"_rule) {
      ledger.note(Effect::dropped, "the records of the data.N files, which are not there");
    }
  }
}

class Repair {
 public:
  Repair(Input input, const ProgressHandler& progress)
      : input_(std::move(input)), progress_(progress) {
    if (!input_.main->size()) input_.main = spool({}, *input_.main);
  }

  Ledger run(std::optional<Layout> layout, const OpenRecording& open_output) {
    report_ = must(check(borrowed(), in_pass(0)));
    damaged_ = std::ranges::any_of(report_.entries, shows_damage);
    note_rewritten(report_, ledger_);
    const Outline start = damaged_ ? mended_outline(input_, ledger_) : declared_outline();
    Outline outline = survey(start);
    // The first survey has believed bytes that then proved wrong.
    if (!hindsight_.failed_frames.empty() || !hindsight_.stream_ends.empty())
      outline = survey(start);
    if (damaged_ && outline.events.empty() && !outline.features.contains(FeatureId::event_desc)) {
      refuse();
    }
    settle(outline, damaged_, ledger_);
    copy(outline, layout, open_output);
    return std::move(ledger_);
  }

 private:
  [[nodiscard]] Input borrowed() const {
    return {view_of(*input_.main), input_.is_directory, input_.parts};
  }

  [[nodiscard]] ProgressHandler in_pass(u64 pass) const {
    if (!progress_) return {};
    return [this, pass](u64 done, u64 total) { progress_((pass * total + done) / 3, total); };
  }

  [[nodiscard]] Outline declared_outline() const {
    const Reader reader = must(Reader::open(borrowed()));
    return outline_of(reader.metadata(), reader.container());
  }

  [[noreturn]] void refuse() const {
    Finding fault = std::ranges::find_if(report_.entries, shows_damage)->finding;
    fault.message = "nothing can be recovered, as " + fault.message;
    fail(std::move(fault));
  }

  void walk(const Outline& outline, const Metadata& metadata, RecordConsumer& consumer,
            Ledger& ledger, u64 pass) {
    ProgressMeter meter(input_, in_pass(pass));
    if (damaged_)
      return salvage(input_, outline.data, {metadata, consumer, ledger, hindsight_, meter});
    StrayTextListener listener(meter, ledger);
    Reader reader = must(Reader::open(borrowed(), &listener));
    copy_records(reader, consumer);
  }

  Outline survey(const Outline& start) {
    Survey survey(start);
    Ledger unheard;
    walk(start, survey.metadata, survey, unheard, 1);
    // The records before the data are those of a moment when the file was unfinished.
    if (damaged_) {
      for (const auto& [id, section] : start.features) survey.outline.features[id] = section;
    }
    return std::move(survey.outline);
  }

  void copy(const Outline& outline, std::optional<Layout> layout, const OpenRecording& open) {
    Metadata metadata;
    outline.describe_to(metadata);
    const FormRequest form{
        .layout = layout.value_or(input_.is_directory ? Layout::directory : Layout::file),
        .compress = outline.is_compressed,
        .attrs_after_data = false};
    Feed feed(metadata, form, {}, ledger_);
    feed.start(input_, outline.container, open);
    Sieve sieve(metadata, feed, input_, ledger_);
    walk(outline, metadata, sieve, ledger_, 2);
    sieve.finish();
    feed.finish();
  }

  Input input_;
  const ProgressHandler& progress_;
  Report report_;
  bool damaged_ = false;
  Hindsight hindsight_;
  Ledger ledger_;
};

}  // namespace

Result<Ledger> repair(Input input, std::optional<Layout> layout, const OpenRecording& open_output,
                      const ProgressHandler& progress) {
  return attempt([&] { return Repair(std::move(input), progress).run(layout, open_output); });
}

}  // namespace perfref
