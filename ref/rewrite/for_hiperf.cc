// Gives hiperf's features perf's layouts, and puts its shared callchains back in their samples.
#include <sstream>

#include "perfref/format/record_decoder.h"
#include "perfref/rewrite/for_stages.h"

namespace perfref {
namespace {

// With --dedup_stack, each process has a table of frames, and each frame names its caller's index.
class StackTables {
 public:
  void load(Bytes section, ByteOrder order) {
    Cursor cursor(section, order);
    for (u32 tables = cursor.read<u32>(); tables != 0 && !cursor.failed(); --tables) {
      const auto pid = cursor.read<i32>();
      cursor.read<u32>();  // Its size in hiperf's memory.
      for (u32 count = cursor.read<u32>(); count != 0 && !cursor.failed(); --count) {
        const u64 index = cursor.read<u32>();
        frames_[{pid, index}] = cursor.read<u64>();
      }
    }
    if (cursor.failed()) frames_.clear();
  }

  // A stack id is the innermost frame's index, and above it the number of frames.
  [[nodiscard]] std::optional<std::vector<u64>> chain(i32 pid, u64 stack_id, size_t most) const {
    std::vector<u64> chain;
    for (u64 index = stack_id & kIndexMask; index != 0 && chain.size() < stack_id >> kIndexBits;) {
      const auto found = frames_.find({pid, index});
      if (found == frames_.end() || chain.size() == most) return std::nullopt;
      const u64 frame = found->second;
      chain.push_back(static_cast<i64>(frame) < 0 ? frame | ~kAddressMask : frame & kAddressMask);
      index = frame >> kAddressBits & kIndexMask;
    }
    return chain;
  }

 private:
  // A frame is the low bits of its address, then the index, then a bit for all the high ones.
  static constexpr int kAddressBits = 40;
  static constexpr int kIndexBits = 23;
  static constexpr u64 kAddressMask = (u64{1} << kAddressBits) - 1;
  static constexpr u64 kIndexMask = (u64{1} << kIndexBits) - 1;

  std::map<std::pair<i32, u64>, u64> frames_;
};

class Hiperf final : public Stage {
 private:
  [[nodiscard]] bool applies() const { return metadata().dialect == Dialect::hiperf; }

  void on_form(Form form) override {
    form.dialect = Dialect::perf;
    next().set_form(std::move(form));
  }

  void on_feature(FeatureId id, Buffer section) override {
    if (applies() && id == FeatureId{hiperf::kStackTableFeature}) {
      stacks_.emplace().load(section, metadata().order);
    } else if (applies() && static_cast<u64>(id) >= kFirstPrivateFeature) {
      drop(id, "that only hiperf reads");
    } else if (const auto line = command_line(id)) {
      pass({FeatureId::version, StringFeature{metadata().producer()}}, metadata().context());
      Cmdline command;
      std::istringstream words(line->value.value);
      for (std::string word; words >> word;) command.args.emplace_back(word);
      pass({id, std::move(command)}, {.order = metadata().order});
      ledger().note(Effect::changed, "feature CMDLINE, from one string to a list");
    } else {
      next().add_feature(id, std::move(section));
    }
  }

  [[nodiscard]] std::optional<StringFeature> command_line(FeatureId id) const {
    return id == FeatureId::cmdline ? metadata().feature<StringFeature>(id) : std::nullopt;
  }

  void on_record(const RawRecord& raw) override {
    Record* record = stacks_ && raw.type == RecordType::sample ? decoder_.decode(raw) : nullptr;
    Sample* sample = record != nullptr ? std::get_if<Sample>(&record->body) : nullptr;
    if (sample == nullptr || record->extra.value_or(Bytes()).size() != sizeof(u64)) {
      return next().add_record(raw);
    }
    const auto stack_id = load<u64>(record->extra->data(), metadata().order);
    const auto chain = stacks_->chain(sample->pid, stack_id, spare_words(raw));
    ++(chain ? restored_ : lost_);
    if (chain && !chain->empty()) sample->callchain = Words(*chain);
    record->extra.reset();
    pass(*record, metadata().context(raw), raw);
  }

  void on_finish() override {
    ledger().count(Effect::changed, restored_, "sample",
                   "with a stack id, to hold the callchain itself");
    ledger().count(Effect::harmed, lost_, "sample",
                   "whose callchain hiperf's stack table does not give");
  }

  RecordDecoder decoder_{metadata()};
  std::optional<StackTables> stacks_;
  u64 restored_ = 0;
  u64 lost_ = 0;
};

}  // namespace

std::unique_ptr<Stage> hiperf_stage() { return std::make_unique<Hiperf>(); }

}  // namespace perfref
