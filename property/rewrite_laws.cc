#include "property/rewrite_laws.h"

#include <format>

namespace perfref::generator {
namespace {

OpenRecording into(Files& files) {
  return [&files](Layout) -> Output {
    return [&files](const std::string& name) { return memory_sink(files[name]); };
  };
}

Rewritten require_success(Result<Rewritten> result) {
  require(result.has_value(), "a sound recording is rewritten",
          result ? "" : to_string(result.error()));
  require(!result->ledger.refuses(), "a sound recording is not refused");
  return std::move(*result);
}

// A record of the content with its payload, and how much of its file is needed to read it.
struct Whole {
  Buffer bytes;
  size_t part = 0;
  u64 end = 0;
  bool compressed = false;
};

std::vector<Whole> records_of(const Files& files) {
  Reader reader = must(Reader::open(input_of(files)));
  std::vector<Whole> records;
  u64 wrapper_end = 0;
  while (const RawRecord* raw = reader.next()) {
    if (is_compressed_record(raw->type)) wrapper_end = raw->offset + raw->bytes.size();
    if (is_from_form(raw->type)) continue;
    Whole& whole = records.emplace_back(
        Whole{{raw->bytes.begin(), raw->bytes.end()}, raw->part, raw->offset, raw->compressed});
    for (Bytes piece = reader.next_payload(); !piece.empty(); piece = reader.next_payload()) {
      append(whole.bytes, piece);
    }
    whole.end = whole.compressed ? wrapper_end : whole.end + whole.bytes.size();
  }
  return records;
}

// Whether a cut can take away something that is needed to decode the records before it.
bool decodes_by_its_end(const Files& files) {
  const Reader reader = must(Reader::open(input_of(files)));
  const FileHeader& header = reader.container().header;
  return header.attrs.offset > header.data.offset ||
         std::ranges::any_of(reader.metadata().events, [](const Event& event) {
           return event.branch_counters != make_event(event.attr).branch_counters;
         });
}

constexpr std::string_view kSecret = "/Zq7#Xv9";

// The visitor that puts the secret into all texts, opaque bytes, registers and padding.
class Planter {
 public:
  explicit Planter(const Context& surroundings) : context(surroundings) {}

  static Bytes secrets(size_t size) {
    static const std::string run = [] {
      std::string text;
      while (text.size() <= RecordHeader::kLargestRecord) text += kSecret;
      return text;
    }();
    return at_most(as_bytes(run), size);
  }

  static void field(Name /*name*/, auto /*value*/) {}
  static void hex(Name /*name*/, auto /*value*/) {}
  static void flags(Name /*name*/, u64 /*word*/, Flags /*names*/) {}
  static void bitfield(Name /*name*/, u64 /*word*/, Flags /*names*/) {}
  static u64 count(Name /*name*/, auto /*width*/, u64 number) { return number; }
  static bool deduced(Name /*name*/, bool flag, auto /*test*/) { return flag; }
  static void hold_back(size_t /*size*/) {}
  static void switch_order(ByteOrder /*order*/) {}
  static void reserved(Name /*name*/, Bytes& /*value*/, u64 /*size*/) {}
  static void bytes(Name /*name*/, Buffer& /*value*/, Extent /*extent*/) {}
  static void bytes(Name /*name*/, Bytes& value, Extent /*extent*/) {
    value = secrets(value.size());
  }
  static void padding(Name /*name*/, std::optional<Bytes>& /*extra*/, size_t /*unit*/) {}
  static void text(Name /*name*/, Text& text, size_t /*unit*/, Extent /*extent*/) {
    text = std::string(kSecret);
  }
  void group(Name /*name*/, auto& layout) { layout.describe(*this); }

  void items(Name name, Words& words, Extent /*extent*/) const {
    if (name == "values") words = Words(secrets(words.size() * sizeof(u64)), context.order);
  }

  template <class T>
  void items(Name /*name*/, std::vector<T>& list, Extent /*extent*/) {
    for (T& item : list) describe_item(*this, item);
  }

  Context context;
};

void plant(Content& content, ByteOrder order) {
  using enum FeatureId;
  const Bytes secret = as_bytes(kSecret);
  for (Content::Item& item : content.items) {
    if (item.record.type == RecordType::event_update) continue;  // The names of events remain.
    Planter planter(content.context(order, item.event));
    item.record.describe(planter);
    item.payload = Planter::secrets(item.payload.size());
    if (std::holds_alternative<Empty>(item.record.body)) item.record.extra = secret;
  }
  content.items.push_back({.record = {.type = RecordType{200}, .body = Opaque{secret}}});
  for (Feature& feature : content.features) {
    Planter planter(content.context(order));
    const FeatureId id = feature.id;
    if (id == hostname || id == cmdline || id == build_id || id == group_desc ||
        id == bpf_prog_info || id == bpf_btf) {
      feature.describe_section(planter);
    } else if (auto* tracing = std::get_if<TracingData>(&feature.body)) {
      tracing->kallsyms = tracing->printk_formats = tracing->saved_cmdlines = std::string(kSecret);
    } else if (auto* text = std::get_if<StringFeature>(&feature.body)) {
      text->value.fill = '\0' + std::string(kSecret);
    }
  }
  content.features.push_back({.id = FeatureId{250}, .body = Opaque{secret}});
}

// In the files as they are, or in their records once those are decompressed.
bool holds_secret(const Files& files) {
  const auto holds = [](Bytes bytes) { return as_text(bytes).contains(kSecret); };
  return std::ranges::any_of(files, [&](const auto& file) { return holds(file.second); }) ||
         std::ranges::any_of(records_of(files), holds, &Whole::bytes);
}

}  // namespace

ConvertOptions choose_conversion(Choices& choices) {
  ConvertOptions options;
  FormRequest& form = options.form;
  if (choices.one_in(2))
    form.layout = choices.one_of({Layout::file, Layout::pipe, Layout::directory});
  if (choices.one_in(2)) form.compress = choices.one_in(2);
  if (choices.one_in(4)) form.level = choices.one_of({1, 3, 6});
  if (choices.one_in(4)) form.compressed_type = RecordType::compressed2;
  if (choices.one_in(3)) form.attrs_after_data = choices.one_in(2);
  if (choices.one_in(2)) options.order = choices.one_of({ByteOrder::little, ByteOrder::big});
  return options;
}

Result<Rewritten> repaired(const Files& files, std::optional<Layout> layout) {
  Files output;
  return repair(input_of(files), layout, into(output)).transform([&](Ledger ledger) {
    return Rewritten{std::move(output), std::move(ledger)};
  });
}

Result<Rewritten> converted(const Files& files, const ConvertOptions& options) {
  Files output;
  return convert([&] { return input_of(files); }, options, into(output))
      .transform([&](Ledger ledger) { return Rewritten{std::move(output), std::move(ledger)}; });
}

void require_no_error(const Rewritten& output) {
  const Report report = must(check(input_of(output.files)));
  for (const Report::Entry& entry : report.entries) {
    require(entry.severity != Severity::error, "what is written passes check",
            to_string(entry.finding));
  }
  require(report.samples == output.ledger.samples, "the account has the samples that are there");
}

void require_valid_repair(const Files& files) {
  if (const Result<Rewritten> output = repaired(files)) require_no_error(*output);
}

void require_valid_repair(Bytes bytes) { require_valid_repair(one_file(bytes)); }

void require_valid_repair_after_damage(Files sound, Choices& choices) {
  for (u64 left = choices.between(1, 3); left > 0; --left) {
    Buffer& file = std::next(sound.begin(), static_cast<int>(choices.index(sound.size())))->second;
    const size_t reach =
        std::min<size_t>(file.size(), choices.one_of<size_t>({SIZE_MAX, 104, 1024}));
    const auto start = file.begin() + static_cast<std::ptrdiff_t>(choices.up_to(reach));
    const auto size =
        std::min(choices.one_of<std::ptrdiff_t>({1, 1, 2, 8, 100, 4096}), file.end() - start);
    const Buffer noise = choices.noise(static_cast<size_t>(size));
    switch (choices.index(4)) {
      case 0:
        std::ranges::copy(noise, start);
        break;
      case 1:
        std::fill_n(start, size, choices.one_of<u8>({0, 0xff}));
        break;
      case 2:
        file.erase(start, start + size);
        break;
      default:
        file.insert(start, noise.begin(), noise.end());
    }
  }
  require_valid_repair(sound);
}

void require_repair_keeps_meaning(const Files& sound) {
  const Rewritten output = require_success(repaired(sound));
  require(!output.ledger.has(Effect::dropped), "repair drops nothing of a sound recording");
  require_no_error(output);
  require_same_meaning(sound, output.files);
}

void require_cut_gives_whole_records(const Files& sound, u64 size) {
  if (decodes_by_its_end(sound)) return;
  Files cut = sound;
  Buffer& file = cut.rbegin()->second;
  size %= file.size() + 1;
  file.resize(size);
  const std::vector<Whole> all = records_of(sound);
  const auto is_whole = [&](const Whole& record) {
    return record.part + 1 < sound.size() || record.end <= size;
  };
  const auto whole = static_cast<size_t>(std::ranges::count_if(all, is_whole));
  const Result<Rewritten> output = repaired(cut);
  require(output || whole == 0, "a cut file is repaired", output ? "" : to_string(output.error()));
  if (!output) return;
  require_no_error(*output);
  if (whole == 0) return;  // The output then has a marker, so that perf takes it for finished.

  // The whole blocks of a compressed record that is cut may hold more.
  const std::vector<Whole> kept = records_of(output->files);
  const std::string detail = std::format("{} against {}, at {} bytes", kept.size(), whole, size);
  require(kept.size() >= whole && kept.size() <= all.size(), "each whole record is kept", detail);
  for (size_t i = 0; i < kept.size(); ++i) {
    require(kept[i].bytes == all[i].bytes && (i < whole || all[i].compressed),
            "only whole records are kept, as they were", detail);
  }
}

void require_conversions_keep_meaning(const Files& sound, Choices& choices) {
  Files files = sound;
  for (u64 left = choices.between(1, 4); left > 0; --left) {
    Rewritten output = require_success(converted(files, choose_conversion(choices)));
    require_no_error(output);
    require_same_meaning(sound, output.files);
    files = std::move(output.files);
  }
}

void require_redaction_hides(Content& content, const Form& form, Choices& choices) {
  plant(content, form.order);
  const Files planted = write_files(content, form);
  require(holds_secret(planted), "the secret is planted");
  ConvertOptions options = choose_conversion(choices);
  options.redact = true;
  options.order.reset();  // That would hide registers by reversing them.
  const Rewritten output = require_success(converted(planted, options));
  require(!holds_secret(output.files), "no planted secret survives redaction");
  require_no_error(output);
  require(output.ledger.samples == must(check(input_of(planted))).samples,
          "redaction keeps every sample");
}

}  // namespace perfref::generator
