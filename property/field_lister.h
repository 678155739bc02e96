// Visits a layout and lists its fields as "name=value", which is how the witness notes them.
#pragma once

#include <format>

#include "perfref/format/layout.h"

namespace perfref::test {

class FieldLister {
 public:
  explicit FieldLister(const Context& surroundings) : context(surroundings) {}

  template <class T>
  void field(Name name, T value) {
    if constexpr (std::is_enum_v<T>) {
      note(name, std::to_string(static_cast<u64>(value)));
    } else if (!name.starts_with("reserved") || value != 0) {
      note(name, std::format("{}", value));
    }
  }

  void hex(Name name, auto value) { field(name, value); }
  void flags(Name name, u64 word, Flags /*names*/) { field(name, word); }
  void bitfield(Name name, u64 word, Flags /*names*/) { field(name, word); }
  static u64 count(Name /*name*/, auto /*width*/, u64 number) { return number; }

  void items(Name name, const Words& words, Extent /*extent*/) {
    for (size_t i = 0; i < words.size(); ++i) field(name, words[i]);
  }

  template <class T>
  void items(Name name, std::vector<T>& list, Extent /*extent*/) {
    for (T& item : list) {
      list_ = name;
      describe_item(*this, item);
    }
  }

  void bytes(Name name, Bytes value, Extent /*extent*/) { note(name, as_text(value)); }
  void text(Name name, const Text& text, size_t /*unit*/, Extent /*extent*/) {
    note(name, text.value);
  }

  void reserved(Name name, Bytes value, u64 /*size*/) {
    if (!all_zero(value)) note(name, as_text(value));
  }

  void padding(Name name, const std::optional<Bytes>& extra, size_t /*unit*/) {
    if (extra) note(name, as_text(*extra));
  }

  void group(Name /*name*/, auto& layout) { layout.describe(*this); }
  static bool deduced(Name /*name*/, bool flag, auto /*test*/) { return flag; }
  static void hold_back(size_t /*size*/) {}
  static void switch_order(ByteOrder /*order*/) {}

  Context context;
  std::vector<std::string> fields;

 private:
  // The numbers and strings of a list go by the name of the list.
  void note(Name name, std::string_view value) {
    fields.push_back(std::format("{}={}", name.empty() ? list_ : name, value));
  }

  Name list_;
};

}  // namespace perfref::test
