// The visitor that fills a layout from bytes. Bytes and Words in the result borrow from them.
#pragma once

#include "perfref/base/limits.h"
#include "perfref/format/trace.h"

namespace perfref {

// How decoding went. A Trace says which field is to blame.
struct Decoded {
  bool whole = true;       // No field ran past the end.
  bool terminated = true;  // Every text has its NUL.

  explicit operator bool() const { return whole; }
};

class Decoder {
 public:
  Decoder(Bytes bytes, const Context& surroundings, Trace* trace = nullptr)
      : context(surroundings), cursor_(bytes, surroundings.order), trace_(trace) {}

  template <class T>
  [[gnu::always_inline]] void field(Name name, T& value) {
    note(name, sizeof value);
    value = cursor_.read<T>();
  }

  void hex(Name name, auto& value) { field(name, value); }
  void flags(Name name, u64& word, Flags /*names*/) { field(name, word); }

  void bitfield(Name name, u64& word, Flags fields) {
    field(name, word);
    if (cursor_.order() == ByteOrder::big) word = from_big_endian_bitfield(word, fields);
  }

  template <class Width>
  u64 count(Name name, Width /*width*/, u64 /*current*/) {
    note_overrun(name, sizeof(Width));
    const size_t position = cursor_.position();
    const u64 number = cursor_.read<Width>();
    if (trace_ != nullptr) trace_->saw_count(name, position, sizeof(Width), number);
    return number;
  }

  void items(Name name, Words& words, Extent extent) {
    const u64 number = extent.open ? cursor_.remaining() / sizeof(u64) : extent.count;
    const u64 size = saturating_multiply(number, sizeof(u64));
    note_overrun(name, size, "item");
    words = Words(take(name, size), cursor_.order());
  }

  // The list grows as items arrive, so a count that the bytes do not bear out costs nothing.
  template <class T>
  void items(Name name, std::vector<T>& list, Extent extent) {
    list.clear();
    if constexpr (requires { T::kIsBulky; }) {
      if (context.skims) return (void)take(name, saturating_multiply(extent.count, sizeof(T)));
    }
    constexpr size_t kLeastSize = std::is_arithmetic_v<T> ? sizeof(T) : 1;
    if (const u64 least = saturating_multiply(extent.count, kLeastSize);
        least > cursor_.remaining()) {
      note_overrun(name, least, "item");
      cursor_.fail();
    }
    if (trace_ != nullptr) trace_->path.enter(name);
    while (!cursor_.failed() && (extent.open ? !only_padding_left() : list.size() < extent.count)) {
      if (trace_ != nullptr) trace_->path.at_item(list.size());
      if (++items_ > limits::kListItems) {
        if (trace_ != nullptr) trace_->too_many_items({}, cursor_.position());
        cursor_.fail();
      }
      describe_item(*this, list.emplace_back());
    }
    if (trace_ != nullptr) trace_->path.leave();
  }

  void bytes(Name name, Bytes& value, Extent extent) {
    value = take(name, extent.open ? cursor_.remaining() : extent.count);
  }

  void bytes(Name name, Buffer& value, Extent extent) {
    Bytes borrowed;
    bytes(name, borrowed, extent);
    value.assign(borrowed.begin(), borrowed.end());
  }

  void reserved(Name name, Bytes& value, u64 size) { value = take(name, size); }

  void text(Name name, Text& text, size_t unit, Extent extent) {
    const size_t position = cursor_.position();
    const Bytes field = take(name, extent.open ? open_text_size(unit) : extent.count);
    if (!context.skims) text.assign(field, unit);
    const bool has_nul = as_text(field).ends_with('\0') || as_text(field).contains('\0');
    if (unit != 0 && !has_nul && !cursor_.failed()) {
      terminated_ = false;
      if (trace_ != nullptr) trace_->saw_unterminated(name, position, field.size());
    }
  }

  void group(Name name, auto& layout) {
    if (trace_ != nullptr) trace_->path.enter(name);
    layout.describe(*this);
    if (trace_ != nullptr) trace_->path.leave();
  }

  bool deduced(Name /*name*/, bool& flag, auto test) { return flag = test(Cursor(cursor_)); }

  void hold_back(size_t size) {
    note_overrun("sample_id", size);
    cursor_.hold_back(size);
  }

  // Leaves `extra` empty if what remains is just the zeros that bring the size to `unit`.
  void padding(Name name, std::optional<Bytes>& extra, size_t unit) {
    const size_t usual = (unit - cursor_.position() % unit) % unit;
    const Bytes rest = take(name, cursor_.remaining());
    extra.reset();
    if (rest.size() != usual || (usual != 0 && !all_zero(rest))) extra = rest;
    cursor_.release();
  }

  void switch_order(ByteOrder order) { cursor_.set_order(order); }
  [[nodiscard]] Decoded result() const { return {!cursor_.failed(), terminated_}; }

  Context context;

 private:
  void note_overrun(Name name, u64 size, Name unit = "byte") {
    if (trace_ != nullptr && size > cursor_.remaining()) {
      trace_->overran(name, cursor_.position(), size, cursor_.remaining(), unit);
    }
  }

  [[gnu::always_inline]] void note(Name name, u64 size) {
    if (trace_ != nullptr) [[unlikely]] {
      trace_->about_to_read(name, cursor_.position(), size, cursor_.remaining());
    }
  }

  Bytes take(Name name, u64 size) {
    note(name, size);
    return cursor_.take(size);
  }

  [[nodiscard]] bool only_padding_left() const {
    return cursor_.remaining() < sizeof(u64) && all_zero(cursor_.rest());
  }

  // Some producers leave the fill out, but there is no text without at least one byte.
  [[nodiscard]] u64 open_text_size(size_t unit) const {
    const size_t length = std::min(as_text(cursor_.rest()).find('\0'), cursor_.remaining());
    if (unit == 0) return cursor_.remaining();
    return std::max<u64>(1, std::min<u64>(round_up(length + 1, unit), cursor_.remaining()));
  }

  Cursor cursor_;
  Trace* trace_;
  u64 items_ = 0;
  bool terminated_ = true;
};

Decoded decode(Bytes bytes, auto& layout, const Context& context, Trace* trace = nullptr) {
  Decoder decoder(bytes, context, trace);
  layout.describe(decoder);
  return decoder.result();
}

}  // namespace perfref
