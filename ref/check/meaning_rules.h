#pragma once

#include "perfref/check/address_spaces.h"
#include "perfref/check/inspection.h"
#include "perfref/file/census.h"
#include "perfref/file/time_order.h"

namespace perfref {

// Rules on what decoded records say, alone and together.
class MeaningRules {
 public:
  explicit MeaningRules(Inspection& inspection);

  // The event is null for a record that is not the kernel's.
  void check(const RawRecord& raw, const Record& record, const Event* event) {
    const auto* sample = std::get_if<Sample>(&record.body);
    sample != nullptr ? check_sample(raw, *sample, *event) : check_other(raw, record, event);
  }
  // A sample with bytes left over may be misread, but a reader stops at this all the same.
  void check_stack(const RawRecord& raw, const StackDump& stack);
  void finish();

 private:
  [[gnu::noinline]] void check_other(const RawRecord& raw, const Record& record,
                                     const Event* event);
  void check_misc(const RawRecord& raw);
  void check_time_and_cpu(const RawRecord& raw, const Event& event, u64 time, i32 cpu);
  void require_listed(const RawRecord& raw, Name field, u64 id);

  void check_sample(const RawRecord& raw, const Sample& sample, const Event& event);
  [[gnu::noinline]] void check_large_fields(const RawRecord& raw, const Sample& sample,
                                            const Event& event);
  void check_callchain(const RawRecord& raw, const Words& chain);
  [[gnu::noinline]] void check_markers(const RawRecord& raw, const Words& chain, size_t start,
                                       bool in_user);
  void check_read(const RawRecord& raw, const ReadValues& read, const Event& event);

  void judge(const RawRecord& /*raw*/, const auto& /*body*/) {}
  void judge(const RawRecord& raw, const Mmap& map);
  void judge(const RawRecord& raw, const Mmap2& map);
  void judge(const RawRecord& raw, const TaskChange& task);
  void judge(const RawRecord& raw, const Read& read);
  void judge(const RawRecord& raw, const Aux& aux);
  void judge(const RawRecord& raw, const Throttle& throttle);
  void judge(const RawRecord& raw, const CallchainDeferred& deferred);
  void judge(const RawRecord& raw, const HeaderAttr& declared);
  void judge(const RawRecord& raw, const HeaderEventType& type);
  void judge(const RawRecord& raw, const HeaderTracingData& tracing);
  void judge(const RawRecord& raw, const BuildId& id);
  void judge(const RawRecord& raw, const IdIndex& index);
  void judge(const RawRecord& raw, const CpuMap& map);
  void judge(const RawRecord& raw, const Stat& stat);
  void judge(const RawRecord& raw, const EventUpdate& update);
  void judge(const RawRecord& raw, const simpleperf::EventIds& ids);

  // Out of line, and with its arguments by value, so that it costs the sound path nothing.
  template <class... Args>
  [[gnu::cold, gnu::noinline]] void add(Rule rule, const RawRecord& raw, Name field,
                                        std::format_string<Args...> message, Args... args) {
    const bool for_any_type = rule == "time.round"_rule || rule == "cpu.range"_rule;
    inspection_.report.add(rule, for_any_type ? 0 : static_cast<u64>(raw.type), [&] {
      return inspection_.about(raw, std::string(field),
                               formatted_from(message.get(), std::make_format_args(args...)));
    });
  }

  Inspection& inspection_;
  const Metadata& metadata_;
  Rounds rounds_;
  size_t part_ = 0;
  AddressSpaces mappings_;
  Census losses_;
  std::optional<Place> first_loss_;
};

}  // namespace perfref
