// Takes out of attrs what a reader does not know, and out of samples the fields that go with it.

#include "perfref/format/record_decoder.h"
#include "perfref/rewrite/for_stages.h"

namespace perfref {
namespace {

constexpr u64 kCounters = branch_bit("COUNTERS");

class EventFitting final : public Stage {
 public:
  explicit EventFitting(const Profile& reader) : reader_(reader) {}

 private:
  void on_form(Form form) override {
    fitted_.order = form.order;
    next().set_form(std::move(form));
  }

  void on_event(HeaderAttr event) override {
    event.attr = fitted(event.attr);
    if ((event.attr.branch_sample_type & kCounters) != 0 && std::exchange(has_counters_, true) &&
        !reader_.reads("reader.branch-counters"_rule, 1)) {
      event.attr.branch_sample_type &= ~kCounters;
      ledger().note(Effect::dropped, "COUNTERS, from all attrs but the first that has it");
    }
    only_tracepoints_ &= event.attr.type == EventType::tracepoint;
    if (only_tracepoints_ && !event.attr.samples(sample_bit("RAW")) &&
        metadata().layout != Layout::pipe) {
      event.attr.sample_type |= sample_bit("RAW");
      ledger().note(Effect::changed,
                    "the samples of tracepoints without raw data, to have their id in it");
    }
    fitted_.add_event(event.attr, {});
    next().add_event(std::move(event));
  }

  void on_feature(FeatureId id, Buffer section) override {
    if (id == FeatureId::group_desc) fitted_.set_feature(id, section);
    auto described = id == FeatureId::event_desc ? metadata().feature<EventDesc>(id) : std::nullopt;
    if (!described) return next().add_feature(id, std::move(section));
    described->attr_size = Attr::kFirstSize;
    for (size_t index = 0; EventDesc::Entry& entry : described->events) {
      entry.attr = fitted(entry.attr);
      if (index < fitted_.events.size())
        entry.attr.sample_type = fitted_.events[index++].attr.sample_type;
      entry.slack = {};
      described->attr_size = std::max(described->attr_size, entry.attr.wire_size());
    }
    pass({id, std::move(*described)}, metadata().context());
  }

  Attr fitted(Attr attr) {
    if (attr.size > reader_.largest_attr) {
      ledger().note(Effect::changed,
                    formatted("the attrs, from {} to {} bytes", attr.size, reader_.largest_attr));
      if (needed_size(attr) > reader_.largest_attr) note_unknown("attr fields");
      attr = resized(attr, reader_.largest_attr);
    }
    attr.size = attr.wire_size();
    const Attr before = attr;
    attr.flags &= reader_.attr_flags;
    attr.branch_sample_type &= reader_.branch_bits;
    attr.aux_action &= reader_.aux_actions;
    attr.reserved_2 = 0;
    if (attr != before) note_unknown("attr bits");
    if (attr.samples(sample_bit("CALLCHAIN")) && !attr.samples(sample_bit("BRANCH_STACK")) &&
        (attr.branch_sample_type & branch_bit("CALL_STACK")) != 0) {
      attr.branch_sample_type &= ~branch_bit("CALL_STACK");
      ledger().note(Effect::dropped, "CALL_STACK, from an attr that samples no branches");
    }
    if (attr.samples(sample_bit("READ")) && (attr.read_format & read_bit("ID")) == 0) {
      attr.sample_type &= ~sample_bit("READ");
      ledger().note(Effect::dropped, "the counter values of samples, as perf needs their ids");
    }
    return attr;
  }

  void on_record(const RawRecord& raw) override {
    if (raw.type != RecordType::sample) return next().add_record(raw);
    const Event& event = *metadata().event_of(raw);
    const Event& fitted = fitted_.events[event.index];
    const bool loses_counters = fitted.branch_counters != event.branch_counters &&
                                event.attr.samples(sample_bit("BRANCH_STACK"));
    const bool differs = loses_counters || fitted.attr.sample_type != event.attr.sample_type;
    if (!differs && !event.attr.samples(sample_bit("REGS_USER") | sample_bit("REGS_INTR"))) {
      return next().add_record(raw);
    }
    if (fitted.attr.samples(~event.attr.sample_type) && spare_words(raw) == 0)
      return drop(raw, "with no room for raw data");
    Record& record = *decoder_.decode(raw, &event);
    auto& sample = std::get<Sample>(record.body);
    constexpr u64 kSimd = decltype(sample.regs_user)::kAbiSimd;
    const bool loses_simd = ((sample.regs_user.abi | sample.regs_intr.abi) & kSimd) != 0;
    if (!differs && !loses_simd) return next().add_record(raw);
    // perf 6.1 also crashes unless the raw data starts with the tracepoint's id.
    store(only_id_.data(), static_cast<u16>(event.attr.config), metadata().order);
    if (!event.attr.samples(sample_bit("RAW"))) sample.raw = only_id_;
    sample.regs_user.abi &= ~kSimd;
    sample.regs_intr.abi &= ~kSimd;
    lost_counters_ |= loses_counters;
    lost_simd_ |= loses_simd;
    pass(record, metadata().context(&fitted), raw);
  }

  void on_finish() override {
    if (lost_counters_) ledger().note(Effect::dropped, "the branch counters of samples");
    if (lost_simd_) note_unknown("SIMD registers");
  }

  void note_unknown(const char* what) {
    ledger().note(Effect::dropped, formatted("{} that {} does not know", what, reader_.title()));
  }

  const Profile& reader_;
  RecordDecoder decoder_{metadata()};
  Metadata fitted_;
  bool has_counters_ = false;
  bool only_tracepoints_ = true;  // So far.
  bool lost_counters_ = false;
  bool lost_simd_ = false;
  std::array<u8, 4> only_id_{};
};

}  // namespace

std::unique_ptr<Stage> event_fitting_stage(const Profile& reader) {
  return std::make_unique<EventFitting>(reader);
}

}  // namespace perfref
