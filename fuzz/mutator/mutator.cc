#include "fuzz/mutator/mutator.h"

#include "fuzz/mutator/field_editor.h"
#include "fuzz/mutator/outline.h"
#include "fuzz/mutator/specimen.h"
#include "perfref/format/encoder.h"
#include "property/generator_filler.h"

namespace perfref::fuzz {
namespace {

using generator::Choices;
using generator::Content;
using generator::Reach;

constexpr size_t kMostYield = 256 * kKiB;

// A change that has nothing to work on gives way to another.
void need(bool condition) {
  if (!condition) fail(kBadInput, "this change does not apply");
}

auto any_of(auto& items, Choices& choices) {
  need(!items.empty());
  return std::next(items.begin(), static_cast<std::ptrdiff_t>(choices.index(items.size())));
}

// Changes to what a recording says, and to its form.
class Surgeon {
 public:
  Surgeon(Specimen& specimen, Variation& variation)
      : specimen_(specimen), variation_(variation), choices_(variation.choices) {}

  void operate() {
    struct Operation {
      size_t weight;
      void (Surgeon::*run)();
    };
    static constexpr auto kOperations = std::to_array<Operation>({
        {20, &Surgeon::edit_a_record},
        {8, &Surgeon::damage_a_record},
        {14, &Surgeon::add_a_record},
        {8, &Surgeon::move_records},
        {12, &Surgeon::edit_a_feature},
        {4, &Surgeon::damage_a_feature},
        {8, &Surgeon::add_a_feature},
        {3, &Surgeon::remove_a_feature},
        {10, &Surgeon::edit_an_event},
        {5, &Surgeon::change_the_events},
        {7, &Surgeon::change_the_form},
        {1, &Surgeon::change_the_dialect},
    });
    size_t left = choices_.index(100);
    const Operation* operation = kOperations.data();
    while (left >= operation->weight) left -= operation++->weight;
    (this->*operation->run)();
  }

 private:
  Edit any_edit() {
    return {choices_.one_in(3) ? Edit::Kind::lie : Edit::Kind::vary, 0, &variation_};
  }

  Metadata& metadata() {
    if (!known_) specimen_.describe_to(known_.emplace().metadata);
    return known_->metadata;
  }

  // The generator makes an entry for each CPU.
  Content& content() {
    const Context context = metadata().context();
    need(!specimen_.events.empty() && std::max(context.cpus_available, context.cpus_online) <= 256);
    return *known_;
  }

  void edit_a_record() {
    Pieces::Item& item = *any_of(specimen_.records, choices_);
    need(edit_record(item.bytes, metadata().context(framed(item, specimen_.order)), any_edit()));
  }

  void damage_a_record() {
    Buffer& bytes = any_of(specimen_.records, choices_)->bytes;
    RecordHeader header = read_header(bytes, specimen_.order);
    Buffer body(bytes.begin() + RecordHeader::kSize, bytes.end());
    switch (choices_.index(6)) {
      case 0:
        header.type = choices_.one_in(4) ? RecordType(variation_.number(0, 4)) : any_type();
        break;
      case 1:
        header.misc ^= static_cast<u16>(1 << choices_.index(16));
        break;
      case 2:
        body.resize(8 * choices_.up_to(body.size() / 8 + 1));
        break;
      default:
        variation_.bytes(body, RecordHeader::kLargestRecord - RecordHeader::kSize);
    }
    if (!choices_.one_in(8)) body.resize(static_cast<size_t>(round_up(body.size(), 8)));
    header.size = static_cast<u16>(RecordHeader::kSize + body.size());
    if (choices_.one_in(8)) header.size = static_cast<u16>(variation_.number(header.size, 2));
    bytes = encode(header, {.order = specimen_.order});
    append(bytes, body);
  }

  template <class Row>
  auto any_id(Kinds<Row> kinds) {
    auto table = !kinds.dialect.empty() && choices_.one_in(2) ? kinds.dialect : kinds.common;
    return any_of(table, choices_)->id;
  }

  RecordType any_type() { return any_id(record_kinds(metadata().dialect)); }

  void add_a_record() {
    const RecordType type = choices_.one_in(5) ? RecordType::sample : any_type();
    Content::Item item{.record = {.type = type}};
    if (type == RecordType::header_attr) {
      item.record.body = *any_of(specimen_.events, choices_);
    } else if (type == RecordType::header_feature) {
      item.record.body = any_feature();
    } else {
      item = choose_item(type, variation_.number(0, 8), choices_, Reach::everything, content());
    }
    Pieces::Item piece{.payload = Buffer(item.payload.begin(), item.payload.end())};
    must(encode_record(item.record, metadata().context(item.event), piece.bytes));
    auto& records = specimen_.records;
    records.insert(records.end() - static_cast<std::ptrdiff_t>(choices_.up_to(records.size())),
                   std::move(piece));
  }

  void move_records() {
    auto& records = specimen_.records;
    const auto one = any_of(records, choices_);
    const auto other = any_of(records, choices_);
    switch (choices_.index(4)) {
      case 0:
        records.erase(one);
        break;
      case 1:
        records.erase(std::min(one, other), std::max(one, other));
        break;
      case 2:
        std::iter_swap(one, other);
        break;
      default:
        records.insert(other, choices_.one_of<size_t>({1, 1, 2, 17}), Pieces::Item(*one));
    }
  }

  void edit_a_feature() {
    auto& [id, section] = *any_of(specimen_.features, choices_);
    need(edit_feature(id, section, metadata().context(), any_edit()));
  }

  void damage_a_feature() {
    const Buffer section = any_of(specimen_.features, choices_)->second;
    const FeatureId id = choices_.one_in(8) ? FeatureId{choices_.up_to(UINT8_MAX)}
                                            : any_of(specimen_.features, choices_)->first;
    variation_.bytes(specimen_.features.try_emplace(id, section).first->second, kMostYield);
  }

  Feature any_feature() {
    const FeatureId id = any_id(feature_kinds(metadata().dialect));
    return choose_feature(id, choices_, Reach::everything, content());
  }

  void add_a_feature() {
    const Feature feature = any_feature();
    specimen_.features[feature.id] = must(encode_feature(feature, metadata().context()));
  }

  void remove_a_feature() {
    if (choices_.one_in(4)) return specimen_.features.clear();
    specimen_.features.erase(any_of(specimen_.features, choices_));
  }

  void edit_an_event() {
    std::vector<HeaderAttr> events = specimen_.events;
    Attr& attr = any_of(events, choices_)->attr;
    if (choices_.one_in(2)) {
      edit_attr(attr, {Edit::Kind::vary, 0, &variation_});
    } else {
      const u64 bit = u64{1} << choices_.index(kSampleBits.size());
      const u64 wanted = ~attr.sample_type & bit;
      for (HeaderAttr& event : events)
        event.attr.sample_type = (event.attr.sample_type & ~bit) | wanted;
    }
    if (!choices_.one_in(4)) return specimen_.reshape(std::move(events), specimen_.order);
    specimen_.events = std::move(events);
  }

  void change_the_events() {
    auto& events = specimen_.events;
    if (events.empty()) return events.push_back({.ids = {1}});
    const auto event = any_of(events, choices_);
    const u64 id = variation_.number(event->ids.empty() ? 0 : event->ids.back(), 8);
    switch (choices_.index(5)) {
      case 0:
        events.erase(event);
        break;
      case 1:
        events.push_back({event->attr, {id}});
        break;
      case 2:
        events.push_back({choose_attr(choices_, Reach::everything, content()), {id}});
        break;
      case 3:
        event->ids.push_back(id);
        break;
      default:
        event->ids.resize(event->ids.size() / 2);
    }
  }

  void change_the_form() {
    specimen_.form = choose_form(choices_);
    if (choices_.one_in(2)) specimen_.form.chunking = generator::Chunking::none;
    if (specimen_.form.order != specimen_.order)
      specimen_.reshape(specimen_.events, specimen_.form.order);
  }

  void change_the_dialect() {
    specimen_.features.erase(FeatureId::version);
    const Context context{.order = specimen_.order};
    specimen_.features[FeatureId::cmdline] = choices_.one_in(3)
                                                 ? encode(StringFeature{"hiperf record"}, context)
                                                 : encode(Cmdline{{"simpleperf"}}, context);
  }

  Specimen& specimen_;
  Variation& variation_;
  Choices& choices_;
  std::optional<Content> known_;
};

Buffer rebuilt(Specimen& specimen, size_t most, Choices& choices) {
  Form& form = specimen.form;
  if (form.layout == Layout::directory) form.layout = Layout::file;
  if (form.chunking != generator::Chunking::none) {
    const Form other = choose_form(choices);
    form.chunking = std::max(other.chunking, generator::Chunking::packed);
    form.chunk_size = other.chunk_size;
    form.seed = other.seed;
  }
  while (true) {
    Buffer file = std::move(specimen.files().at("data"));
    if (file.size() <= most) return file;
    need(!specimen.records.empty() || !specimen.features.empty());
    specimen.records.resize(specimen.records.size() / 2);
    std::erase_if(specimen.features, [&](const auto&) { return choices.one_in(2); });
  }
}

Buffer operated_on(Bytes input, size_t most, Variation& variation) {
  Choices& choices = variation.choices;
  std::optional<Specimen> specimen =
      Specimen::of({memory_source(input)}, std::max(most, kMostYield));
  if (!specimen || choices.one_in(200)) {
    need(specimen || choices.one_in(4));
    const Form form = choose_form(choices);
    specimen = Specimen{pieces_of(Content(choices), form.order), form};
  }
  // Rebuilding costs more than a change does, so several share one.
  for (size_t left = 1 + choices.index(4), tries = 16; left > 0 && tries > 0; --tries) {
    if (attempt([&] { Surgeon(*specimen, variation).operate(); })) --left;
  }
  return rebuilt(*specimen, most, choices);
}

// What rebuilding would mend: the header, the tables, the framing and the zstd bytes.
Buffer damaged_in_place(Bytes input, Variation& variation) {
  Choices& choices = variation.choices;
  const Outline outline(input);
  Buffer file(input.begin(), input.end());
  need(file.size() >= FileHeader::kSize);
  if (choices.one_in(2) && !outline.sections.empty()) {
    const u64 at = choices.one_in(3) ? 8 * choices.index(FileHeader::kSize / 8)
                                     : *any_of(outline.sections, choices) + 8 * choices.up_to(1);
    u8* field = &file[static_cast<size_t>(at)];
    if (choices.one_in(4)) store(field, u64{file.size()}, outline.order);
    variation.number_at(field, sizeof(u64), outline.order);
    return file;
  }
  const Section record = *any_of(outline.records, choices);
  const auto at =
      static_cast<size_t>(record.offset + choices.up_to(std::min<u64>(record.size - 1, 24)));
  switch (choices.index(4)) {
    case 0:
      return outline.without(file, record);
    case 1:
      file.resize(choices.one_in(2) ? at : choices.index(file.size()));
      break;
    default:
      variation.number_at(&file[at], 1, outline.order);
  }
  return file;
}

}  // namespace

Buffer mutate(Bytes input, size_t most, Variation& variation) {
  const size_t way = variation.choices.index(10);
  if (way != 0) {
    Result<Buffer> mutant = attempt([&] {
      return way == 1 ? damaged_in_place(input, variation) : operated_on(input, most, variation);
    });
    if (mutant && mutant->size() <= most) return std::move(*mutant);
  }
  Buffer bytes(input.begin(), input.end());
  variation.bytes(bytes, most);
  return bytes;
}

}  // namespace perfref::fuzz
