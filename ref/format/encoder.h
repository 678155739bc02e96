// The visitor that appends a layout's bytes to a buffer. It throws a Failure if they cannot fit.
#pragma once

#include <limits>

#include "perfref/base/limits.h"
#include "perfref/base/result.h"
#include "perfref/format/trace.h"

namespace perfref {

class Encoder {
 public:
  Encoder(Buffer& out, const Context& surroundings, Trace* trace = nullptr)
      : context(surroundings), out_(&out), start_(out.size()), trace_(trace) {}

  void field(Name name, auto value) { store(grow(name, sizeof value), value, context.order); }
  void hex(Name name, auto value) { field(name, value); }
  void flags(Name name, u64 word, Flags /*names*/) { field(name, word); }

  void bitfield(Name name, u64 word, Flags fields) {
    field(name, context.order == ByteOrder::big ? to_big_endian_bitfield(word, fields) : word);
  }

  template <class Width>
  u64 count(Name name, Width /*width*/, u64 number) {
    if (number > std::numeric_limits<Width>::max()) {
      misfit(name, number, std::numeric_limits<Width>::max());
    }
    if (trace_ != nullptr) trace_->saw_count(name, position(), sizeof(Width), number);
    store(extend(sizeof(Width)), static_cast<Width>(number), context.order);
    return number;
  }

  // An empty list stands for zeros, where another field has fixed its length.
  void items(Name name, const Words& words, Extent extent) {
    const size_t number = words.empty() ? static_cast<size_t>(extent.count) : words.size();
    expect(name, number, extent);
    u8* to = grow(name, saturating_multiply(number, sizeof(u64)));
    for (size_t i = 0; i < words.size(); ++i) store(to + i * sizeof(u64), words[i], context.order);
  }

  template <class T>
  void items(Name name, std::vector<T>& list, Extent extent) {
    expect(name, list.size(), extent);
    if (trace_ != nullptr) trace_->path.enter(name);
    for (size_t i = 0; i < list.size(); ++i) {
      if (trace_ != nullptr) trace_->path.at_item(i);
      describe_item(*this, list[i]);
    }
    if (trace_ != nullptr) trace_->path.leave();
  }

  // Bytes that fall short of their field are followed by zeros.
  void bytes(Name name, Bytes value, Extent extent) {
    if (!extent.open && value.size() > extent.count) misfit(name, value.size(), extent.count);
    std::copy(value.begin(), value.end(), grow(name, extent.open ? value.size() : extent.count));
  }

  void reserved(Name name, Bytes value, u64 size) { bytes(name, value, size); }

  void text(Name name, const Text& text, size_t unit, Extent extent) {
    expect(name, text.wire_size(unit), extent);
    u8* to = std::copy(text.value.begin(), text.value.end(), grow(name, text.wire_size(unit)));
    if (text.fill) std::copy(text.fill->begin(), text.fill->end(), to);
  }

  void group(Name name, auto& layout) {
    if (trace_ != nullptr) trace_->path.enter(name);
    layout.describe(*this);
    if (trace_ != nullptr) trace_->path.leave();
  }

  static bool deduced(Name /*name*/, bool flag, auto /*test*/) { return flag; }
  static void hold_back(size_t /*size*/) {}

  void padding(Name name, const std::optional<Bytes>& extra, size_t unit) {
    bytes(name, extra.value_or(Bytes()),
          extra ? kToEnd : Extent(round_up(position(), unit) - position()));
  }

  void switch_order(ByteOrder order) { context.order = order; }
  [[nodiscard]] size_t position() const { return out_->size() - start_; }

  Context context;

 private:
  [[noreturn]] static void misfit(Name name, u64 size, u64 room) {
    fail(kBadInput, formatted("{} has a length of {} where its layout has room for {}",
                              name.empty() ? "an item" : name, size, room));
  }

  static void expect(Name name, u64 size, Extent extent) {
    if (!extent.open && size != extent.count) misfit(name, size, extent.count);
  }

  u8* extend(size_t size) {
    const size_t end = out_->size();
    out_->resize(end + size);
    return out_->data() + end;
  }

  u8* grow(Name name, u64 size) {
    if (size > limits::kFeatureBytes) misfit(name, size, limits::kFeatureBytes);
    if (trace_ != nullptr) trace_->saw(name, position(), static_cast<size_t>(size));
    return extend(static_cast<size_t>(size));
  }

  Buffer* out_;
  size_t start_;
  Trace* trace_;
};

Buffer encode(auto layout, const Context& context, Trace* trace = nullptr) {
  Buffer bytes;
  Encoder encoder(bytes, context, trace);
  layout.describe(encoder);
  return bytes;
}

}  // namespace perfref
