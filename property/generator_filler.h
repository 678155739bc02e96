// The visitor that fills a layout from choices. A field takes any value of its width, unless its
// name is pinned or the format restricts it, so a new field needs no code here.
#pragma once

#include "property/generator.h"

namespace perfref::generator {

class Filler {
 public:
  Filler(Choices& source, Content& content, const Event* event = nullptr)
      : context(content.metadata.context(event)), choices(source), storage_(content.storage) {}

  // Gives this value to every field, count and variation of this name.
  void pin(Name name, u64 value) { pinned_[name] = value; }

  template <class T>
  void field(Name name, T& value) {
    value = static_cast<T>(number(name, sizeof value));
  }

  void hex(Name name, auto& value) { field(name, value); }
  void flags(Name /*name*/, u64& word, Flags names) { word = choices.up_to(known_bits(names)); }
  void bitfield(Name name, u64& word, Flags names) { flags(name, word, names); }
  u64 count(Name name, auto /*width*/, u64 /*current*/) { return length(name); }
  void items(Name name, Words& words, Extent extent);

  template <class T>
  void items(Name name, std::vector<T>& list, Extent extent) {
    list.resize(size_of(name, extent));
    for (T& item : list) describe_item(*this, item);
  }

  void bytes(Name name, Bytes& value, Extent extent) { value = noise(size_of(name, extent)); }
  void bytes(Name name, Buffer& value, Extent extent) {
    value = choices.noise(size_of(name, extent));
  }

  void text(Name name, Text& text, size_t unit, Extent extent);
  void group(Name /*name*/, auto& layout) { layout.describe(*this); }
  bool deduced(Name name, bool& flag, auto /*test*/) { return flag = varies(name); }

  static void reserved(Name /*name*/, Bytes /*value*/, u64 /*size*/) {}
  static void padding(Name /*name*/, const std::optional<Bytes>& /*extra*/, size_t /*unit*/) {}
  static void hold_back(size_t /*size*/) {}
  static void switch_order(ByteOrder /*order*/) {}

  // These two last as long as the content.
  Bytes noise(size_t size) { return storage_.emplace_back(choices.noise(size)); }
  Words callchain(size_t size);

  Context context;
  Choices& choices;

 private:
  u64 number(Name name, size_t width);
  u64 length(Name name);
  bool varies(Name name);
  size_t size_of(Name name, Extent extent);
  Words keep(const std::vector<u64>& words);

  std::deque<Buffer>& storage_;
  std::map<Name, u64> pinned_;
};

// One more of each, to go with what the content already has.
Attr choose_attr(Choices& choices, Reach reach, Content& content);
Feature choose_feature(FeatureId id, Choices& choices, Reach reach, Content& content);
Content::Item choose_item(RecordType type, u64 time, Choices& choices, Reach reach,
                          Content& content);

// The steps of a Content's constructor, in order.
void choose_events(Choices& choices, Reach reach, Content& content);
void choose_features(Choices& choices, Reach reach, Content& content);
void choose_records(Choices& choices, Reach reach, Content& content);

}  // namespace perfref::generator
