#include "fuzz/mutator/field_editor.h"

#include <functional>

#include "perfref/format/encoder.h"

namespace perfref::fuzz {
namespace {

using Storage = std::deque<Buffer>;

// The visitor. It brings each length into line with the field that dictates it, and edits one site.
class Editor {
 public:
  Editor(const Context& surroundings, Storage& storage, const Edit& edit = {.site = SIZE_MAX})
      : context(surroundings), storage_(storage), edit_(edit) {}

  template <class T>
  void field(Name name, T& value) {
    if (!is_site(name, true) || edit_.kind == Edit::Kind::halve) return;
    auto* bytes = reinterpret_cast<u8*>(&value);
    if (edit_.kind == Edit::Kind::clear) value = T{};
    if (edit_.kind == Edit::Kind::vary)
      variation().number_at(bytes, sizeof value, ByteOrder::native);
  }

  void hex(Name name, auto& value) { field(name, value); }
  void bitfield(Name name, u64& word, Flags names) { flags(name, word, names); }

  void flags(Name name, u64& word, Flags names) {
    int shift = 0;
    for (const Flag& flag : names) {
      const u64 mask = ((u64{1} << flag.width) - 1) << std::exchange(shift, shift + flag.width);
      if (is_site(name)) word = edit_.kind == Edit::Kind::vary ? word ^ mask : word & ~mask;
    }
    field(name, word);
  }

  u64 count(Name name, auto /*width*/, u64 number) {
    if (edit_.kind == Edit::Kind::lie && is_site(name, true)) path += ".count";
    return number;
  }

  template <class T>
  void items(Name name, std::vector<T>& list, Extent extent) {
    list.resize(dictated(extent, list.size()));
    if (is_site(name)) list.resize(new_length(list.size()), list.empty() ? T{} : T(list.back()));
    path_.enter(name);
    for (size_t i = 0; i < list.size(); ++i) {
      path_.at_item(i);
      describe_item(*this, list[i]);
    }
    path_.leave();
  }

  void items(Name name, Words& words, Extent extent) {
    size_t size = dictated(extent, words.size());
    const bool chosen = is_site(name);
    if (!chosen && size == words.size()) return;
    const bool keeps_size = chosen && size != 0 && varies_content();
    if (chosen && !keeps_size) size = new_length(size);
    Buffer& kept = storage_.emplace_back(size * sizeof(u64));
    for (size_t i = 0; i < size && !words.empty(); ++i) {
      store(&kept[i * sizeof(u64)], words[i % words.size()], ByteOrder::native);
    }
    if (keeps_size) {
      u8* word = &kept[variation().choices.index(size) * sizeof(u64)];
      variation().number_at(word, sizeof(u64), ByteOrder::native);
    }
    words = Words(kept, ByteOrder::native);
  }

  void bytes(Name name, Buffer& value, Extent extent) {
    value.resize(dictated(extent, value.size()));
    if (is_site(name)) change(value, !extent.open);
  }

  void bytes(Name name, Bytes& value, Extent extent) {
    value = at_most(value, dictated(extent, value.size()));
    if (!is_site(name)) return;
    Buffer& kept = storage_.emplace_back(value.begin(), value.end());
    change(kept, !extent.open);
    value = kept;
  }

  void reserved(Name name, Bytes& value, u64 size) { bytes(name, value, size); }

  void text(Name name, Text& text, size_t unit, Extent extent) {
    if (const size_t size = dictated(extent, 0); !extent.open && size != text.wire_size(unit)) {
      text.value.resize(std::min(text.value.size(), size));
      text.fill = std::string(size - text.value.size(), '\0');
    }
    if (!is_site(name)) return;
    Buffer letters(text.value.begin(), text.value.end());
    change(letters, false);
    text = std::string(as_text(letters));
    if (edit_.kind == Edit::Kind::vary && variation().choices.one_in(4)) {
      text.fill = std::string(static_cast<size_t>(text.usual_fill(unit)), 'x');  // No NUL.
    }
  }

  void group(Name name, auto& layout) {
    path_.enter(name);
    layout.describe(*this);
    path_.leave();
  }

  bool deduced(Name name, bool& flag, auto /*test*/) {
    if (name != "opaque" && is_site(name) && edit_.kind == Edit::Kind::vary) flag = !flag;
    return flag;
  }

  void padding(Name name, std::optional<Bytes>& extra, size_t /*unit*/) {
    if (!is_site(name)) return;
    extra.reset();
    if (edit_.kind != Edit::Kind::vary) return;
    extra = storage_.emplace_back(variation().choices.noise(variation().length(0) % 64));
  }

  static void hold_back(size_t /*size*/) {}
  static void switch_order(ByteOrder /*order*/) {}

  Context context;
  size_t sites = 0;
  std::string path;  // Of the site that was chosen.

 private:
  static constexpr size_t kLongest = 64 * kKiB;

  [[nodiscard]] Variation& variation() const { return *edit_.variation; }

  bool is_site(Name name, bool is_number = false) {
    if ((edit_.kind == Edit::Kind::lie && !is_number) || sites++ != edit_.site) return false;
    path = path_.of(name);
    return true;
  }

  static size_t dictated(Extent extent, size_t size) {
    if (extent.open || extent.count == size) return size;
    if (extent.count > kLongest) fail(kBadInput, "a field would be too long");
    return static_cast<size_t>(extent.count);
  }

  bool varies_content() { return edit_.kind == Edit::Kind::vary && variation().choices.one_in(2); }

  size_t new_length(size_t size) {
    if (edit_.kind == Edit::Kind::vary) return variation().length(size);
    return edit_.kind == Edit::Kind::halve ? size / 2 : 0;
  }

  // In a sample, what follows counted bytes stays aligned only if they change by whole words.
  void change(Buffer& value, bool by_words) {
    if (varies_content()) return variation().bytes(value, kLongest);
    const size_t odd = by_words ? value.size() % sizeof(u64) : 0;
    const size_t size = new_length(value.size());
    value.resize(by_words ? size / sizeof(u64) * sizeof(u64) + odd : size, 'A');
    if (edit_.kind == Edit::Kind::clear) std::ranges::fill(value, 0);
  }

  Storage& storage_;
  Edit edit_;
  FieldPath path_;
};

// How each of the three kinds of thing is decoded, visited and encoded.
struct Codec {
  std::function<bool(const Context&, Trace*)> decode;
  std::function<void(Editor&)> visit;
  std::function<Buffer(const Context&)> encode;
};

Codec codec_of(Record& record, Bytes bytes) {
  return {[&record, bytes](const Context& context, Trace* trace) {
            return decode_record(bytes, record, context, trace).whole;
          },
          [&record](Editor& editor) { record.describe(editor); },
          [&record](const Context& context) {
            Buffer out;
            must(encode_record(record, context, out));
            return out;
          }};
}

Codec codec_of(Feature& feature, Bytes section) {
  return {[&feature, section](const Context& context, Trace* trace) {
            return decode_feature(section, feature, context, trace).whole;
          },
          [&feature](Editor& editor) { feature.describe_section(editor); },
          [&feature](const Context& context) { return must(encode_feature(feature, context)); }};
}

Buffer mended(const Codec& codec, const Context& context, Storage& storage) {
  Editor mender(context, storage);
  codec.visit(mender);
  return codec.encode(context);
}

bool apply(const Codec& codec, Buffer& bytes, const Context& context, Edit edit) {
  if (!codec.decode(context, nullptr)) return false;
  Storage storage;
  Editor counter(context, storage, {edit.kind, SIZE_MAX});
  codec.visit(counter);
  if (edit.variation != nullptr) edit.site = edit.variation->choices.index(counter.sites);
  if (edit.site >= counter.sites) return false;

  const bool lies = edit.kind == Edit::Kind::lie;
  Editor editor(context, storage, edit);
  codec.visit(editor);
  if (!lies) {
    bytes = mended(codec, context, storage);
    return true;
  }
  Trace trace(editor.path);
  codec.decode(context, &trace);
  if (!trace.found || trace.found->size == 0 || trace.found->size > sizeof(u64)) return false;
  edit.variation->number_at(&bytes[trace.found->position], trace.found->size, context.order);
  return true;
}

void translate(const Codec& codec, Buffer& bytes, const Context& from, const Context& to) {
  if (!codec.decode(from, nullptr)) return;
  Storage storage;
  if (auto other = attempt([&] { return mended(codec, to, storage); })) bytes = std::move(*other);
}

}  // namespace

bool edit_attr(Attr& attr, const Edit& edit) {
  Attr edited = attr;
  const Codec codec{[](const Context&, Trace*) { return true; },
                    [&](Editor& editor) { edited.describe(editor); },
                    [&](const Context& context) { return encode(edited, context); }};
  Buffer bytes;
  if (edit.kind == Edit::Kind::lie || !apply(codec, bytes, {}, edit)) return false;
  attr = {};
  decode(bytes, attr, {});
  return true;
}

bool edit_record(Buffer& bytes, const Context& context, const Edit& edit) {
  Record record;
  return apply(codec_of(record, bytes), bytes, context, edit);
}

bool edit_feature(FeatureId id, Buffer& section, const Context& context, const Edit& edit) {
  Feature feature{.id = id};
  return apply(codec_of(feature, section), section, context, edit);
}

void translate_record(Buffer& bytes, const Context& from, const Context& to) {
  Record record;
  translate(codec_of(record, bytes), bytes, from, to);
}

void translate_feature(FeatureId id, Buffer& section, const Context& from, const Context& to) {
  Feature feature{.id = id};
  translate(codec_of(feature, section), section, from, to);
}

}  // namespace perfref::fuzz
