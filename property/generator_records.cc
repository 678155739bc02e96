// Records that belong to the events, and keep the promise of the rounds.
#include "perfref/file/time_order.h"
#include "property/generator_filler.h"

namespace perfref::generator {
namespace {

constexpr size_t kLargestAligned = RecordHeader::kLargestRecord / 8 * 8;

// perf acts on most of its own records, and stops if their values make no sense to it.
bool suits_perf(RecordType type) {
  using enum RecordType;
  if (!is_kernel_record(type)) return type == finished_round || type == finished_init;
  return type != callchain_deferred && type != ksymbol && type != bpf_event && type != text_poke &&
         type != namespaces;
}

RecordType choose_type(Choices& choices, Reach reach) {
  if (!choices.one_in(2))
    return choices.one_in(6) ? RecordType::finished_round : RecordType::sample;
  const std::span<const RecordKind> kinds = record_kinds(Dialect::perf).common;
  const RecordType type = kinds[choices.index(kinds.size())].id;
  const bool usable = !is_from_form(type) && (reach == Reach::everything || suits_perf(type));
  return usable ? type : RecordType::sample;
}

u16 choose_misc(Choices& choices, Reach reach) {
  const CpuMode last = reach == Reach::everything ? CpuMode::guest_user : CpuMode::user;
  const u64 mode = choices.between(misc::kKernel, static_cast<u64>(last));
  return static_cast<u16>(mode | choices.up_to(3) << 13);  // The two bits that types give a use.
}

void pin_identity(Filler& filler, const Event& event, Reach reach) {
  Choices& choices = filler.choices;
  const u64 id = event.ids.empty() ? 0 : event.ids[choices.index(event.ids.size())];
  for (const Name name : {"id", "identifier", "stream_id"}) filler.pin(name, id);
  filler.pin("cpu", choices.index(std::max<u32>(filler.context.cpus_available, 1)));
  // perf follows tasks, and takes exception to some changes of process.
  if (reach == Reach::everything) return;
  const u64 task = choices.up_to(3) * 1000;
  for (const Name name : {"pid", "tid"}) filler.pin(name, task + 1000);
  for (const Name name : {"ppid", "ptid"}) filler.pin(name, 1);
}

void pin_variations(Filler& filler, const Event& event, Reach reach) {
  using Abi = decltype(Sample::regs_user);
  const u64 abi = filler.choices.up_to(Abi::kAbi64);
  const bool simd = abi != 0 && event.attr.simd_regs_enabled != 0;
  filler.pin("abi", simd ? abi | Abi::kAbiSimd : abi);
  filler.pin("version", filler.choices.between(15, 17));  // Of /proc/schedstat.
  if (reach == Reach::perf_6_1) filler.pin("no_prot", 0);
}

// Brings a filled record into line with the format.
struct RecordMender {
  void operator()(auto& /*body*/) {}
  void operator()(Mmap2& map) { (*this)(map.map); }
  void operator()(IdIndex& index) { index.has_guests &= !index.entries.empty(); }
  void operator()(Auxtrace& trace) { payload = filler.noise(trace.payload_size); }

  void operator()(Mmap& map) {
    map.addr &= ~u64{0xfff};
    map.len = std::clamp<u64>(map.len, 1, ~map.addr);
  }

  void operator()(Sample& sample) {
    sample.stack_user.dyn_size = filler.choices.up_to(sample.stack_user.data.size());
  }

  Filler& filler;
  Bytes& payload;
};

// Grows one field until the record is as large as a record can be, if it has such a field.
void stretch(Record& record, Filler& filler) {
  Buffer bytes;
  must(encode_record(record, filler.context, bytes));
  const size_t room = kLargestAligned - std::min(bytes.size(), kLargestAligned);
  if (auto* group = std::get_if<Cgroup>(&record.body)) group->path.value.append(room, 'x');
  auto* sample = std::get_if<Sample>(&record.body);
  if (sample == nullptr) return;
  const Attr& attr = filler.context.event->attr;
  if (Bytes& stack = sample->stack_user.data; !stack.empty()) {
    stack = filler.noise(stack.size() + room);
  } else if (attr.samples(sample_bit("RAW"))) {
    sample->raw = filler.noise(sample->raw.size() + room);
  } else if (attr.samples(sample_bit("CALLCHAIN"))) {
    sample->callchain = filler.callchain(sample->callchain.size() + room / sizeof(u64));
  }
}

}  // namespace

Content::Item choose_item(RecordType type, u64 time, Choices& choices, Reach reach,
                          Content& content) {
  const Event& event = content.metadata.events[choices.index(content.metadata.events.size())];
  Content::Item item{.record = {.type = type}};
  if (is_kernel_record(item.record.type)) {
    // A record that has no id belongs to the first event.
    const bool has_id = item.record.type == RecordType::sample || event.trailer_size != 0;
    item.event = has_id ? &event : content.metadata.events.first();
    item.record.misc = choose_misc(choices, reach);
  }
  Filler filler(choices, content, item.event);
  filler.pin("time", time);
  pin_identity(filler, event, reach);
  pin_variations(filler, event, reach);
  item.record.describe(filler);
  std::visit(RecordMender{filler, item.payload}, item.record.body);
  if (choices.one_in(200)) stretch(item.record, filler);
  return item;
}

void choose_records(Choices& choices, Reach reach, Content& content) {
  // perf takes a file without records for an unfinished one.
  content.items.push_back({.record = {.type = RecordType::finished_init}});
  Rounds rounds;
  const u64 start = choices.one_of<u64>({1, u64{1} << 32, u64{1} << 62});
  for (u64 left = choices.up_to(40); left > 0; --left) {
    const u64 time = std::max(start, rounds.horizon()) + choices.up_to(UINT8_MAX);
    const Content::Item& item = content.items.emplace_back(
        choose_item(choose_type(choices, reach), time, choices, reach, content));
    rounds.saw(time);
    if (item.record.type == RecordType::finished_round) rounds.finish_round();
  }
}

}  // namespace perfref::generator
