#include "perfref/rewrite/destination.h"

#include <climits>
#include <set>

#include "perfref/file/feature_records.h"
#include "perfref/format/encoder.h"
#include "perfref/rewrite/batcher.h"

namespace perfref {
namespace {

class Destination final : public Stage {
 public:
  Destination(OpenRecording open, Origin origin)
      : open_(std::move(open)),
        origin_(std::move(origin)),
        filled_parts_(std::ranges::count_if(origin_.part_sizes, [](u64 size) { return size; })) {}

 private:
  [[nodiscard]] bool is(Layout layout) const { return metadata().layout == layout; }

  void on_form(Form form) override {
    if (!writer_) open(form);
    if (form.compression.level == 0) return;
    batcher_->compress_from_now(form.compression, form.order);
    const Compression described{.level = static_cast<u32>(form.compression.level)};
    set_feature(FeatureId::compressed, encode(described, metadata().context()));
  }

  void open(const Form& form) {
    if (is(Layout::pipe) && !form.event_types.empty()) {
      ledger().note(Effect::dropped, "the obsolete table of event types, as a pipe has none");
    }
    writer_.emplace(open_(form.layout), WriterOptions{.layout = form.layout,
                                                      .order = form.order,
                                                      .attrs_after_data = form.attrs_after_data,
                                                      .always_valid = false,
                                                      .first_magic = form.first_magic,
                                                      .event_types = form.event_types});
    batcher_.emplace(*writer_);
    attrs_after_data_ = form.attrs_after_data;
    if (is(Layout::directory)) {
      const size_t parts = std::max<size_t>(origin_.part_sizes.size(), 1);
      for (size_t i = 0; i < parts; ++i) must(writer_->add_part());
    }
    routes_ = is(Layout::directory) || origin_.layout == Layout::directory;
  }

  void on_event(HeaderAttr event) override {
    if (is(Layout::pipe)) {
      batcher_->drain();
    } else if (writer_->size() != 0 && !std::exchange(attrs_after_data_, true)) {
      writer_->move_attrs_after_data();
      ledger().note(Effect::changed, "the attrs follow the data, as an event was declared late");
    }
    const auto size = static_cast<u32>(round_up(event.attr.size, sizeof(u64)));
    must(writer_->add_event(size == event.attr.size ? event.attr : resized(event.attr, size),
                            std::move(event.ids)));
  }

  void on_feature(FeatureId id, Buffer section) override {
    if (id == FeatureId::auxtrace) return;
    if (id == FeatureId::version && metadata().dialect == Dialect::simpleperf &&
        !is(Layout::pipe)) {
      return drop(id, "that would make readers take simpleperf's records for perf's");
    }
    if (id == FeatureId::group_desc && !is(Layout::pipe)) weigh_groups(section);
    const bool has_own_records = id == FeatureId::tracing_data ||
                                 (id == FeatureId::build_id && metadata().feature<BuildIds>(id));
    if (is(Layout::pipe) && !has_own_records && !fits_in_record(section)) {
      return drop(id, "that is too large for a pipe");
    }
    // In a pipe, an empty body marks the last feature.
    if (is(Layout::pipe) && section.empty() && !is_flag(id)) return;
    set_feature(id, std::move(section));
  }

  // Groups decide which samples have branch counters. A stream can declare them late or twice, but
  // a file has one declaration for all of its samples.
  void weigh_groups(const Buffer& section) {
    Metadata file;
    file.order = metadata().order;
    for (const Event& event : metadata().events) file.add_event(event.attr, {});
    file.set_feature(FeatureId::group_desc, section);
    for (const Event& event : metadata().events) {
      const bool gains_counters = event.branch_counters != make_event(event.attr).branch_counters &&
                                  with_shared_counters_.insert(event.index).second;
      if (event.attr.samples(sample_bit("BRANCH_STACK")) &&
          (file.events[event.index].branch_counters != event.branch_counters ||
           (gains_counters && ledger().samples != 0))) {
        ledger().note(Effect::harmed,
                      "samples with branch stacks, whose layout a late GROUP_DESC changes");
      }
    }
  }

  void set_feature(FeatureId id, Buffer section) {
    if (is(Layout::pipe)) batcher_->drain();
    must(writer_->set_feature(id, std::move(section)));
  }

  void on_record(const RawRecord& record) override {
    if (ledger().refuses()) [[unlikely]]
      return;
    if (routes_ && !route(record)) return;
    if (is_kernel_record(record.type) || record.type == RecordType::finished_round) [[likely]] {
      batcher_->add_compressible(record.bytes);
    } else if (!add_plain(record)) {
      return;
    }
    ++ledger().records;
    ledger().samples += record.type == RecordType::sample ? 1 : 0;
  }

  void on_payload(Bytes piece) override {
    if (!ledger().refuses()) batcher_->add_plain(piece);
  }

  // Chooses the file that takes a record. False if none does.
  bool route(const RawRecord& record) {
    if (origin_.layout != Layout::directory) {
      split_off(record);
    } else if (is(Layout::directory)) {
      if (record.part != batcher_->part()) switch_to(record.part);
    } else {
      // A round's promise holds within one file, so it is void where several are joined.
      timed_in_main_ |= record.part == 0 && metadata().time_of(record);
      const bool alone =
          filled_parts_ == 0 || (filled_parts_ == 1 && record.part != 0 && !timed_in_main_);
      return record.type != RecordType::finished_round || alone;
    }
    return true;
  }

  // As in perf's own directories, the main file has the start-up records. All stays there if perf
  // needs it to: it reads traces from that file alone, and turns to data.0 after 2 MiB of it.
  void split_off(const RawRecord& record) {
    main_size_ += record.bytes.size();
    if (record.type == RecordType::auxtrace_info || main_size_ >= 2 * kMiB) {
      routes_ = false;
    } else if (metadata().time_of(record)) {
      routes_ = false;
      switch_to(1);
    }
  }

  void switch_to(size_t part) {
    fill_empty_data();
    batcher_->switch_to(part);
  }

  // perf takes a file without records for an unfinished one.
  void fill_empty_data() {
    if (is(Layout::pipe) || ledger().records != 0) return;
    Buffer marker;
    must(encode_record({RecordType::finished_round}, metadata().context(), marker));
    batcher_->add_plain(marker);
    ++ledger().records;
  }

  // False if the record has no place in this layout.
  bool add_plain(const RawRecord& record) {
    if (!is(Layout::pipe)) {
      if (record.type == RecordType::header_feature) return false;  // An end marker.
      if (record.type == RecordType::header_build_id && gather_build_id(record)) return false;
      if (record.type == RecordType::auxtrace && batcher_->part() == 0) {
        batcher_->drain();
        must(writer_->flush());
        traces_.entries.push_back({writer_->size(), record.bytes.size()});
      }
    }
    batcher_->add_plain(record.bytes);
    return true;
  }

  // `perf buildid-list` and `perf archive` look for a file's build ids in its features.
  bool gather_build_id(const RawRecord& record) {
    Record decoded;
    if (origin_.layout != Layout::pipe || record.bytes.size() > PATH_MAX) return false;
    if (!decode_record(record.bytes, decoded, metadata().context())) return false;
    BuildIds::Entry entry{.misc = record.misc, .id = std::get<BuildId>(decoded.body)};
    entry.id.filename.fill.reset();
    entry.id.reserved = {};  // They could pass for the start of the name, as in the oldest form.
    const Buffer bytes = encode(entry, metadata().context());
    if (known_build_ids_.emplace(as_text(bytes)).second) append(build_ids_, bytes);
    return true;
  }

  void on_finish() override {
    if (ledger().refuses()) return;
    fill_empty_data();
    batcher_->drain();
    if (!is(Layout::pipe)) add_last_features();
    must(writer_->finalize());
  }

  void add_last_features() {
    const Context context = metadata().context();
    if (!build_ids_.empty()) {
      if (metadata().has(FeatureId::build_id)) {
        append(build_ids_, metadata().features().at(FeatureId::build_id));
      }
      set_feature(FeatureId::build_id, std::move(build_ids_));
    }
    if (metadata().has(FeatureId::auxtrace) || !traces_.entries.empty()) {
      using Uncounted = simpleperf::UncountedAuxtraceIndex;
      const bool has_count =
          metadata().feature<Uncounted>(FeatureId::auxtrace).value_or(Uncounted{true}).has_count;
      set_feature(FeatureId::auxtrace, encode(Uncounted{has_count, std::move(traces_)}, context));
    }
    if (context.order == ByteOrder::big && !metadata().has(FeatureId::hostname)) {
      set_feature(FeatureId::hostname, encode(StringFeature(), context));
      ledger().note(Effect::rebuilt,
                    "an empty HOSTNAME, without which perf ignores the features "
                    "of a big-endian file");
    }
  }

  OpenRecording open_;
  std::set<size_t> with_shared_counters_;
  Origin origin_;
  std::ptrdiff_t filled_parts_;
  std::optional<Writer> writer_;
  std::optional<Batcher> batcher_;
  bool attrs_after_data_ = false;

  bool routes_ = false;
  bool timed_in_main_ = false;
  u64 main_size_ = 0;

  AuxtraceIndex traces_;
  std::set<std::string> known_build_ids_;
  Buffer build_ids_;
};

}  // namespace

std::unique_ptr<Stage> destination(OpenRecording open, Origin origin) {
  return std::make_unique<Destination>(std::move(open), std::move(origin));
}

}  // namespace perfref
