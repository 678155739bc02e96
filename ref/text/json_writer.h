// The visitor that writes a layout as JSON. docs/text-format.md describes the result.
#pragma once

#include <charconv>

#include "perfref/format/feature.h"

namespace perfref {

class JsonWriter {
 public:
  enum class Detail : u8 {
    lossless,
    meaning,  // Without padding, fill and reserved bytes.
  };

  explicit JsonWriter(Detail detail = Detail::lossless) : detail_(detail) {}

  void begin_line(Name type, const Context& surroundings);
  void end_line();
  [[nodiscard]] std::string_view text() const { return {out_.data(), used_}; }
  void clear() { used_ = 0; }

  // For keys that are not fields. The word must need no escaping.
  void word(Name name, Name value);
  void number(Name name, u64 value) { digits(name, "", value, ""); }
  void numbers(Name name, std::span<const u64> values);
  void mark(Name name, bool is_set);

  // 64-bit values are strings, since most JSON readers would round them.
  template <class T>
  void field(Name name, T value) {
    if constexpr (std::is_enum_v<T>) {
      number(name, static_cast<u64>(value));
    } else if constexpr (sizeof value == 8) {
      digits(name, "\"", value, "\"");
    } else {
      digits(name, "", value, "");
    }
  }
  void field(Name name, FeatureId id) { word(name, feature_name(id, context.dialect)); }
  void field(Name name, double value);

  void hex(Name name, u64 value);
  void flags(Name name, u64 word, Flags names);
  void bitfield(Name name, u64 word, Flags fields) { flags(name, word, fields); }
  static u64 count(Name /*name*/, auto /*width*/, u64 number) { return number; }

  void items(Name name, const Words& words, Extent /*extent*/) {
    open(name, '[');
    for (size_t i = 0; i < words.size(); ++i) hex({}, words[i]);
    close(']');
  }

  template <class T>
  void items(Name name, std::vector<T>& list, Extent /*extent*/) {
    open(name, '[');
    path_.enter(name);
    for (size_t i = 0; i < list.size(); ++i) {
      path_.at_item(i);
      describe_item(*this, list[i]);
    }
    path_.leave();
    close(']');
  }

  void bytes(Name name, Bytes value, Extent extent = kToEnd);
  void reserved(Name name, Bytes value, u64 size);
  void text(Name name, const Text& text, size_t unit, Extent extent);

  void group(Name name, auto& layout) {
    open(name, '{');
    path_.enter(name);
    layout.describe(*this);
    path_.leave();
    close('}');
  }

  bool deduced(Name name, bool flag, auto /*test*/) {
    mark(name, flag);
    return flag;
  }

  void padding(Name name, const std::optional<Bytes>& extra, size_t unit);
  static void hold_back(size_t /*size*/) {}
  static void switch_order(ByteOrder /*order*/) {}

  Context context;

 private:
  // Every value is followed by a comma, and closing a bracket takes the last one back.
  static char* put(char* to, std::string_view text) {
    return std::copy(text.begin(), text.end(), to);
  }

  // Writes the key, and returns where a value of up to `size` bytes may go.
  char* start(Name name, size_t size) {
    const size_t needed = used_ + name.size() + size + 4;
    if (needed > out_.size()) [[unlikely]]
      grow(needed);
    char* to = out_.data() + used_;
    return name.empty() ? to : put(put(put(to, "\""), name), "\":");
  }

  void finish(const char* end) { used_ = static_cast<size_t>(end - out_.data()); }
  [[gnu::noinline]] void grow(size_t size) { out_.resize(size + size / 2); }

  [[gnu::flatten]] void digits(Name name, Name before, auto value, Name after) {
    constexpr size_t kLongest = 20;
    char* to = put(start(name, before.size() + kLongest + after.size()), before);
    finish(put(put(std::to_chars(to, to + kLongest, value).ptr, after), ","));
  }

  [[gnu::always_inline]] void open(Name name, char bracket) {
    finish(put(start(name, 1), {&bracket, 1}));
  }

  [[gnu::always_inline]] void close(char bracket) {
    char* to = start({}, 1);
    finish(put(put(to[-1] == ',' ? to - 1 : to, {&bracket, 1}), ","));
  }

  void verbatim(Name name, std::string_view json);

  Detail detail_;
  std::string out_;
  size_t used_ = 0;
  FieldPath path_;
  std::vector<std::pair<std::string, std::string>> wire_;  // Text that a JSON string cannot hold.
};

}  // namespace perfref
