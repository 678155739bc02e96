// Leaves out the records that a reader would stop at, and brings the others into today's form.
#include <sys/mman.h>

#include "perfref/check/reader_rules.h"
#include "perfref/format/record_decoder.h"
#include "perfref/rewrite/for_stages.h"

namespace perfref {
namespace {

class RecordFitting final : public Stage {
 public:
  explicit RecordFitting(const Profile& reader)
      : reader_(reader), unreadable_("that " + reader.title() + " does not read") {}

 private:
  void on_form(Form form) override {
    if (form.compression.type == RecordType::compressed2 &&
        !reader_.reads("compressed.newer-type"_rule)) {
      form.compression.type = RecordType::compressed;
      ledger().note(Effect::changed, "the compressed records, from type 83 to 81");
    }
    if (std::exchange(form.first_magic, false)) {
      ledger().note(Effect::changed, "the magic number, to that of version 2");
    }
    next().set_form(std::move(form));
  }

  void on_record(const RawRecord& raw) override {
    if (raw.type != RecordType::sample && !takes(raw.type)) return drop(raw, unreadable_);
    const Context context = metadata().context(raw);
    if (is_kernel_record(raw.type) && context.event == nullptr)
      return drop(raw, "of no known event");
    Record* record = decoder_.decode(raw, context.event);
    if (record == nullptr || !decoder_.terminated()) return drop(raw, "whose fields do not fit");
    if (is_obstacle(*record, context.event)) return drop(raw, unreadable_);
    if (const char* change = mend(*record)) {
      ledger().count(Effect::changed, 1, "record",
                     "of type " + record_name(raw.type, Dialect::perf) + ", " + change);
      record->extra.reset();
      // It may have grown past the largest size.
      Buffer trial;
      if (!encode_record(*record, context, trial)) return drop(raw, unreadable_);
      return pass(*record, context, raw);
    }
    if (raw.bytes.size() % 8 == 0) return next().add_record(raw);
    const bool trailer_is_last = record->has_trailer(context) && !trailer_follows_body(raw.type);
    pass_aligned(raw, record->extra.value_or(Bytes()).size(),
                 trailer_is_last ? context.event->trailer_size : 0);
  }

  // CALLCHAIN_DEFERRED has a stage of its own.
  [[nodiscard]] bool takes(RecordType type) const {
    if (is_kernel_record(type)) return true;
    if (type == RecordType::auxtrace) return trace_is_readable_;
    if (type == RecordType::header_event_type)
      return reader_.reads("record.old-form"_rule, static_cast<u64>(type));
    if (is_newer_record(type)) return reader_.reads("reader.newer-record"_rule);
    return record_kinds(Dialect::perf).by_id(type) != nullptr;
  }

  bool is_obstacle(const Record& record, const Event* event) {
    if (const auto* sample = std::get_if<Sample>(&record.body)) {
      constexpr u64 kGroupWithIds = read_bit("GROUP") | read_bit("ID");
      const bool reads_group = event->attr.samples(sample_bit("READ")) &&
                               (event->attr.read_format & kGroupWithIds) == kGroupWithIds;
      return sample->stack_user.dyn_size > sample->stack_user.data.size() ||
             (reads_group && sample->read.members.empty());
    }
    if (const auto* info = std::get_if<AuxtraceInfo>(&record.body)) {
      const std::optional<u64> kind = trace_obstacle(*info);
      trace_is_readable_ = !kind || reader_.reads("reader.trace"_rule, *kind);
      return !trace_is_readable_;
    }
    const auto* update = std::get_if<EventUpdate>(&record.body);
    return update != nullptr &&
           (metadata().events.several() ? metadata().event_with_id(update->id)
                                        : metadata().events.first()) == nullptr;
  }

  // Says what it has changed, if anything.
  const char* mend(Record& record) const {
    const auto cut = [](u8& size) {
      return std::exchange(size, std::min<u8>(size, kBuildIdRoom)) > kBuildIdRoom;
    };
    const char* change = nullptr;
    if (auto* map = std::get_if<Mmap2>(&record.body)) {
      if (cut(map->build_id_size)) change = "to a build id of 20 bytes";
      if (std::exchange(map->no_prot, false)) {
        map->prot = (record.misc & misc::kMmapData) != 0 ? PROT_READ : PROT_READ | PROT_EXEC;
        map->flags = MAP_PRIVATE;
        change = "to the form that has prot and flags";
      }
    } else if (auto* id = std::get_if<BuildId>(&record.body)) {
      if ((record.misc & misc::kBuildIdSize) != 0 && cut(id->build_id_size))
        change = "to a build id of 20 bytes";
    } else if (auto* index = std::get_if<IdIndex>(&record.body)) {
      if (erase_unlisted(*index)) change = "to leave out the ids that no event lists";
    } else if (auto* marker = std::get_if<Feature>(&record.body)) {
      const FeatureId own{reader_.last_feature + 1};
      if (std::exchange(marker->id, own) != own && metadata().layout == Layout::pipe)
        change = "to this reader's end marker";
    }
    return change;
  }

  bool erase_unlisted(IdIndex& index) const {
    IdIndex kept{.has_guests = index.has_guests};
    for (size_t i = 0; i < index.entries.size(); ++i) {
      if (metadata().events.find(index.entries[i].id) == nullptr) continue;
      kept.entries.push_back(index.entries[i]);
      if (index.has_guests) kept.guests.push_back(index.guests[i]);
    }
    std::swap(index, kept);
    return index.entries.size() != kept.entries.size();
  }

  // Spare bytes are cut in place of padded, since a whole word of them could pass for a field.
  void pass_aligned(RawRecord record, size_t spare, size_t trailer_size) {
    const size_t odd = record.bytes.size() % 8;
    const size_t size = record.bytes.size() - odd + (spare >= odd ? 0 : 8);
    if (size > RecordHeader::kLargestRecord) return drop(record, "that has no room for padding");
    aligned_.assign(record.bytes.begin(),
                    record.bytes.end() - static_cast<std::ptrdiff_t>(trailer_size));
    aligned_.resize(size - trailer_size);
    append(aligned_, record.bytes.last(trailer_size));
    store(&aligned_[offsetof(RecordHeader, size)], static_cast<u16>(size), metadata().order);
    record.bytes = aligned_;
    next().add_record(record);
    ++(spare >= odd ? cut_records_ : padded_records_);
  }

  void on_finish() override {
    ledger().count(Effect::changed, padded_records_, "record", "padded to a multiple of 8 bytes");
    ledger().count(Effect::changed, cut_records_, "record",
                   "cut to a multiple of 8 bytes, after the last field");
  }

  const Profile& reader_;
  std::string unreadable_;
  RecordDecoder decoder_{metadata()};
  bool trace_is_readable_ = false;
  Buffer aligned_;
  u64 padded_records_ = 0;
  u64 cut_records_ = 0;
};

}  // namespace

std::unique_ptr<Stage> record_fitting_stage(const Profile& reader) {
  return std::make_unique<RecordFitting>(reader);
}

}  // namespace perfref
