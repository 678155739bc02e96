#include "perfref/text/overrides.h"

#include <fcntl.h>

#include "perfref/file/sink.h"

namespace perfref {
namespace {

struct AttrEntry {
  Attr attr;
  Section ids;

  void describe(auto& io) {
    io.group("attr", attr);
    io.group("ids", ids);
  }
};

struct FeatureEntry {
  Section section;

  void describe(auto& io) { io.group("section", section); }
};

template <class Layout>
Retrace retrace_as(const Buffer& bytes, ByteOrder order) {
  return [bytes, order](Trace& trace) {
    Layout layout;
    decode(bytes, layout, {.order = order}, &trace);
  };
}

}  // namespace

void apply_overrides(const Json& set, Buffer& bytes, ByteOrder order, const Retrace& retrace) {
  JsonReader values(Json::object());
  if (!set.is_object()) values.refuse("set", "expected an object of fields and their new values");
  for (const auto& [path, value] : set.items()) {
    const std::string key = "set." + path;
    Trace trace(path);
    retrace(trace);
    if (!trace.found || trace.found->size > sizeof(u64) || trace.found->size == 0) {
      values.refuse(key, "there is no such number here",
                    R"(Name it as `perfref check` does, such as "size" or "callchain.count".)");
    }
    const size_t size = trace.found->size;
    std::array<u8, sizeof(u64)> word{};
    store(word.data(), values.integer(key, value, size), order);
    const Bytes low = order == ByteOrder::little ? Bytes(word).first(size) : Bytes(word).last(size);
    std::copy(low.begin(), low.end(), &bytes.at(trace.found->position));
  }
}

void LateEdits::apply(const Path& file, ByteOrder order, u64& line) const {
  if (edits_.empty()) return;
  const auto open = [&] { return file_source(Descriptor::open(file, O_RDONLY), "the output"); };
  const auto sink = file_sink(Descriptor::open(file, O_WRONLY), "the output");
  const Buffer header_bytes = open()->read(0, FileHeader::kSize);
  FileHeader header;
  decode(header_bytes, header, {.order = order});

  for (const Edit& edit : edits_) {
    line = edit.line;
    const auto source = open();
    const u64 size = source->size().value_or(0);
    const auto where = static_cast<u64>(edit.where);
    const auto override_at = [&]<class Layout>(u64 offset, u64 count, std::type_identity<Layout>) {
      Buffer bytes = source->read(offset, static_cast<size_t>(count));
      apply_overrides(edit.set, bytes, order, retrace_as<Layout>(bytes, order));
      sink->write(offset, bytes);
    };
    if (edit.target == Target::header) {
      override_at(0, header.size, kLayout<FileHeader>);
    } else if (edit.target == Target::patch || edit.target == Target::truncate) {
      const u64 offset = edit.where < 0 ? size + where : where;
      if (offset > size) fail(kBadInput, "that is outside the file's " + counted(size, "byte"));
      edit.target == Target::patch ? sink->write(offset, edit.bytes) : sink->truncate(offset);
    } else if (header.size == FileHeader::kPipeSize) {
      fail(kBadInput, "key \"set\": a pipe has no tables", "Write this as a record, and set that.");
    } else if (edit.target == Target::attr_entry) {
      override_at(header.attrs.offset + where * header.attr_size, header.attr_size,
                  kLayout<AttrEntry>);
    } else {
      const FeatureSet present = header.features(order);
      const u64 earlier = (present << (present.size() - static_cast<size_t>(where))).count();
      override_at(header.data.end() + earlier * FileHeader::kSectionSize, FileHeader::kSectionSize,
                  kLayout<FeatureEntry>);
    }
  }
}

}  // namespace perfref
