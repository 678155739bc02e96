#include "perfref/rewrite/cut.h"

#include "perfref/format/record_decoder.h"

namespace perfref {
namespace {

// "cycles" and "cycles:u" both name "cycles:u", and "cpu-clock" names "cpu-clock/period=9/".
bool names(const std::string& given, const Event& event) {
  const std::string name = display_name(event);
  if (given == name || given == std::to_string(event.index)) return true;
  return name.starts_with(given) && (name[given.size()] == ':' || name[given.size()] == '/');
}

// The process whose name, mappings or life a record tells of.
std::optional<i32> process_of(const RecordBody& body) {
  if (const auto* map = std::get_if<Mmap>(&body)) return map->pid;
  if (const auto* map = std::get_if<Mmap2>(&body)) return map->map.pid;
  if (const auto* comm = std::get_if<Comm>(&body)) return comm->task.pid;
  if (const auto* change = std::get_if<TaskChange>(&body)) return change->pid;
  if (const auto* spaces = std::get_if<Namespaces>(&body)) return spaces->task.pid;
  return std::nullopt;
}

class Cut final : public Stage {
 public:
  Cut(Selection selection, std::optional<std::set<i32>> lineage)
      : wanted_(std::move(selection)),
        times_(wanted_.times.value_or(Selection::Times())),
        lineage_(std::move(lineage)) {}

 private:
  void on_feature(FeatureId id, Buffer section) override {
    chosen_.clear();
    if (id != FeatureId::sample_time) next().add_feature(id, std::move(section));
  }

  void on_record(const RawRecord& raw) override {
    const Event* event = metadata().context(raw).event;
    Record* record = decoder_.decode(raw, event);
    if (raw.type == RecordType::sample) {
      if (record == nullptr || event == nullptr) return drop(raw, "that cannot be decoded");
      return cut_sample(raw, *record, *event);
    }
    if (raw.type == RecordType::event_update) chosen_.clear();
    has_trace_ |= raw.type == RecordType::auxtrace_info;
    has_counts_ |= raw.type == RecordType::stat;
    if (record == nullptr || is_needed(raw, *record, event)) {
      next().add_record(raw);
      round_is_empty_ = raw.type == RecordType::finished_round;
    } else if (raw.type != RecordType::finished_round) {
      ++cut_records_;
    }
  }

  void cut_sample(const RawRecord& raw, Record& record, const Event& event) {
    auto& sample = std::get<Sample>(record.body);
    const bool of_event = is_chosen(event) || has_member(sample, true);
    if (of_event) require_fields(event);
    const bool stays = of_event && is_within(sample);
    const bool recounted = event.attr.samples(sample_bit("READ")) && recount(sample, event, stays);
    if (!stays) {
      ++cut_samples_;
      return;
    }
    shows_others_ |= !is_chosen(event) || has_member(sample, false);
    if (sample.time != 0)
      sampled_ = {std::min(sampled_.first, sample.time), std::max(sampled_.last, sample.time)};
    round_is_empty_ = false;
    if (!recounted) return next().add_record(raw);
    ++recounted_;
    pass(record, metadata().context(&event), raw);
  }

  bool is_chosen(const Event& event) {
    while (chosen_.size() <= event.index) {
      const auto is_name = [&](const std::string& name) {
        return names(name, metadata().events[chosen_.size()]);
      };
      chosen_.push_back(wanted_.events.empty() || std::ranges::any_of(wanted_.events, is_name));
    }
    return chosen_[event.index];
  }

  // A group's leader takes the samples of all its members.
  bool has_member(const Sample& sample, bool chosen) {
    return std::ranges::any_of(sample.read.members, [&](const CounterValue& member) {
      const Event* event = metadata().events.find(member.id);
      return event != nullptr && is_chosen(*event) == chosen;
    });
  }

  void require_fields(const Event& event) const {
    const auto require = [&](bool asked, u64 bit, Name what, Name flag) {
      if (!asked || event.attr.samples(bit)) return;
      fail(kUsageError,
           formatted("the samples of {} have no {}", printable(display_name(event)), what),
           formatted("To cut by it, record with {}, or leave this event out with --event.", flag));
    };
    require(wanted_.times.has_value(), sample_bit("TIME"), "time", "-T");
    require(!wanted_.cpus.empty(), sample_bit("CPU"), "CPU", "--sample-cpu");
    require(!wanted_.pids.empty(), sample_bit("TID"), "process", "TID in sample_type");
  }

  [[nodiscard]] bool is_within(const Sample& sample) const {
    return sample.time >= times_.first && sample.time <= times_.last &&
           (wanted_.cpus.empty() || wanted_.cpus.contains(sample.cpu)) &&
           (wanted_.pids.empty() || wanted_.pids.contains(sample.pid));
  }

  // perf takes a counter's growth since the last sample for the period. So what it counted in the
  // samples that are cut must not fall to the next one that stays. True if a value has changed.
  bool recount(Sample& sample, const Event& event, bool stays) {
    bool changed = false;
    const auto adjust = [&](CounterValue& value) {
      const bool per_thread = event.attr.has(attr_flag("inherit"));
      Counter& counter = counters_[{value.id, per_thread ? sample.tid : 0}];
      const u64 growth = value.value - std::exchange(counter.last, value.value);
      if (!stays) counter.cut += growth;
      value.value -= counter.cut;
      changed |= counter.cut != 0;
    };
    if ((event.attr.read_format & read_bit("ID")) == 0) return false;
    if ((event.attr.read_format & read_bit("GROUP")) == 0) adjust(sample.read.single);
    std::ranges::for_each(sample.read.members, adjust);
    return changed;
  }

  bool is_needed(const RawRecord& raw, const Record& record, const Event* event) {
    using enum RecordType;
    if (raw.type == finished_round) return !round_is_empty_;
    if (const auto* trace = std::get_if<Auxtrace>(&record.body)) {
      return wanted_.cpus.empty() || trace->cpu == -1 || wanted_.cpus.contains(trace->cpu);
    }
    // A hardware trace cannot be cut, and decoding it takes all that happened meanwhile.
    if (event == nullptr || has_trace_) return true;
    const std::optional<u64> time = metadata().time_of(raw, *event);
    const SampleId& id = record.sample_id;
    const bool early = time && *time < times_.first;
    const bool late = time && *time > times_.last;
    const auto elsewhere = [&](const std::set<i32>& set, u64 bit, i32 value) {
      return time && !set.empty() && event->attr.samples(bit) && !set.contains(value);
    };
    const bool other_process = elsewhere(wanted_.pids, sample_bit("TID"), id.pid);
    const bool other_cpu = elsewhere(wanted_.cpus, sample_bit("CPU"), id.cpu);
    switch (raw.type) {
      case callchain_deferred:
        return !early && !other_process && (!late || is_first_after_end(id.tid, *time));
      case context_switch:
      case switch_cpu_wide:
        return !early && !late && !other_process && !other_cpu;
      case lost:
      case throttle:
      case unthrottle:
        return !early && !late && !other_cpu;
      default:
        return !late && is_of_lineage(raw, record);
    }
  }

  // The last samples of a thread get their user frames once it leaves the kernel.
  bool is_first_after_end(i32 tid, u64 time) {
    u64& earliest = first_after_end_.try_emplace(tid, time).first->second;
    earliest = std::min(earliest, time);
    return earliest == time;
  }

  [[nodiscard]] bool is_of_lineage(const RawRecord& raw, const Record& record) const {
    const std::optional<i32> pid = process_of(record.body);
    const bool of_kernel =
        raw.cpu_mode() == CpuMode::kernel || raw.cpu_mode() == CpuMode::guest_kernel;
    return !lineage_ || !pid || *pid == -1 || of_kernel || lineage_->contains(*pid);
  }

  void on_finish() override {
    for (const std::string& name : wanted_.events) require_event(name);
    if (const auto declared = metadata().feature<SampleTime>(FeatureId::sample_time)) {
      const bool known = declared->last != 0 && sampled_.last != 0;
      pass({FeatureId::sample_time, known ? sampled_ : SampleTime()}, metadata().context());
    }
    ledger().count(Effect::dropped, cut_samples_, "sample", "outside the selection");
    ledger().count(Effect::dropped, cut_records_, "other record",
                   "that the remaining samples do not need");
    ledger().count(Effect::changed, recounted_, "sample",
                   "whose counter values now leave out what the dropped samples counted");
    if (has_trace_) ledger().note(Effect::remains, "the hardware trace, which is cut by CPU alone");
    if (has_counts_)
      ledger().note(Effect::remains, "the counts of perf stat, which are not samples");
    if (shows_others_) {
      ledger().note(Effect::remains,
                    "the other events of a group, as each of its samples counts them all");
    }
  }

  void require_event(const std::string& name) const {
    std::vector<std::string> known;
    for (const Event& event : metadata().events) {
      if (names(name, event)) return;
      known.push_back(printable(display_name(event)));
    }
    fail(kUsageError, "the recording has no event " + quote(name),
         formatted("It has {}.", joined(known, ", ")));
  }

  struct Counter {
    u64 last = 0;
    u64 cut = 0;
  };

  Selection wanted_;
  Selection::Times times_;
  std::optional<std::set<i32>> lineage_;
  RecordDecoder decoder_{metadata()};
  std::vector<bool> chosen_;  // By event. It is worked out again whenever names may have changed.
  std::map<std::pair<u64, i32>, Counter> counters_;
  std::map<i32, u64> first_after_end_;
  SampleTime sampled_{.first = UINT64_MAX};
  bool has_trace_ = false;
  bool has_counts_ = false;
  bool shows_others_ = false;
  bool round_is_empty_ = false;
  u64 cut_samples_ = 0;
  u64 cut_records_ = 0;
  u64 recounted_ = 0;
};

}  // namespace

std::set<i32> lineage_of(const std::set<i32>& pids, Reader& reader) {
  std::set<std::pair<i32, i32>> parents;
  while (const RawRecord* raw = reader.next()) {
    TaskChange task;
    if (raw->type == RecordType::fork && decode(raw->body(), task, reader.metadata().context())) {
      parents.emplace(task.pid, task.ppid);
    }
  }
  std::set<i32> lineage = pids;
  for (std::vector<i32> open(pids.begin(), pids.end()); !open.empty();) {
    const i32 child = open.back();
    open.pop_back();
    for (auto it = parents.lower_bound({child, INT32_MIN});
         it != parents.end() && it->first == child; ++it) {
      if (lineage.insert(it->second).second) open.push_back(it->second);
    }
  }
  return lineage;
}

std::unique_ptr<Stage> cut_stage(Selection selection, std::optional<std::set<i32>> lineage) {
  return std::make_unique<Cut>(std::move(selection), std::move(lineage));
}

}  // namespace perfref
