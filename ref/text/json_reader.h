// The visitor that fills a layout from JSON. A field whose key is absent keeps its default. Any
// mistake throws a Failure that names the key.
#pragma once

#include <deque>

#include "perfref/format/feature.h"
#include "perfref/text/json_input.h"

namespace perfref {

class JsonReader {
 public:
  // Bytes and Words in what it fills last as long as the reader does.
  explicit JsonReader(Json line);
  JsonReader(const JsonReader&) = delete;
  JsonReader& operator=(const JsonReader&) = delete;
  ~JsonReader() = default;

  // Takes a key's value out, so that whatever remains at the end is a mistake.
  std::optional<Json> take(Name name);
  void finish() const;

  [[nodiscard]] const Json* peek(Name name) const;
  std::optional<std::string> word(Name name);
  [[noreturn]] void refuse(Name name, const std::string& problem, std::string hint = {}) const;

  // A number, or a string in decimal or hex, that fits in `size` bytes either signed or unsigned.
  [[nodiscard]] u64 integer(Name name, const Json& value, size_t size) const;
  Bytes hex_bytes(Name name, const Json& value);

  template <class T>
  void field(Name name, T& value) {
    if (const auto json = take(name)) value = static_cast<T>(integer(name, *json, sizeof value));
  }
  void field(Name name, bool& value);
  void field(Name name, double& value);
  void field(Name name, FeatureId& id);

  void hex(Name name, u64& value) { field(name, value); }
  void flags(Name name, u64& word, Flags names);
  void bitfield(Name name, u64& word, Flags fields) { flags(name, word, fields); }

  u64 count(Name name, auto /*width*/, u64 current) const {
    const Json* json = peek(name);
    return json != nullptr && json->is_array() ? json->size() : current;
  }

  void items(Name name, Words& words, Extent extent);

  // A list that is left out gets as many default items as its layout calls for.
  template <class T>
  void items(Name name, std::vector<T>& list, Extent extent) {
    std::optional<Json> array = take_array(name, extent);
    list.resize(array ? array->size() : static_cast<size_t>(extent.count));
    path_.enter(name);
    for (size_t i = 0; array && i < list.size(); ++i) {
      path_.at_item(i);
      item_ = std::move((*array)[i]);
      describe_item(*this, list[i]);
    }
    path_.leave();
  }

  void bytes(Name name, Bytes& value, Extent extent = kToEnd);
  void bytes(Name name, Buffer& value, Extent extent = kToEnd);
  void reserved(Name name, Bytes& value, u64 /*size*/) { bytes(name, value); }
  void text(Name name, Text& text, size_t unit, Extent extent);

  void group(Name name, auto& layout) {
    enter(name);
    layout.describe(*this);
    leave();
  }

  bool deduced(Name name, bool& flag, auto /*test*/) {
    field(name, flag);
    return flag;
  }

  void padding(Name name, std::optional<Bytes>& extra, size_t unit);
  static void hold_back(size_t /*size*/) {}
  static void switch_order(ByteOrder /*order*/) {}

  Context context;

 private:
  std::optional<Json> take_array(Name name, Extent extent);
  [[nodiscard]] u64 flag_value(Name name, const Json& item, Flags names) const;
  void enter(Name name);
  void leave();

  std::vector<Json> objects_;  // The innermost is last.
  std::optional<Json> item_;   // What a field without a name takes.
  Json wire_;
  FieldPath path_;
  std::deque<Buffer> byte_store_;
  std::deque<std::vector<u64>> word_store_;
};

}  // namespace perfref
