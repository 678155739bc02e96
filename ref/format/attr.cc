#include "perfref/format/attr.h"

#include "perfref/format/decoder.h"
#include "perfref/format/encoder.h"

namespace perfref {
namespace {

// Every field that the struct holds, whatever size it declares.
Buffer all_bytes(Attr attr) {
  const bool tail_is_new = attr.size >= Attr::kNewestSize;
  if (!tail_is_new) attr.tail.clear();
  attr.size = Attr::kNewestSize + static_cast<u32>(attr.tail.size());
  return encode(attr, {});
}

}  // namespace

Attr resized(const Attr& attr, u32 size) {
  Buffer bytes = all_bytes(attr);
  bytes.resize(std::max(size, Attr::kFirstSize));
  store(&bytes[sizeof(Attr::type)], size, ByteOrder::native);
  Attr result;
  decode(bytes, result, {});
  return result;
}

u32 needed_size(const Attr& attr) {
  Buffer bytes = all_bytes(attr);
  while (bytes.size() > Attr::kFirstSize && bytes.back() == 0) bytes.pop_back();
  return static_cast<u32>(round_up(bytes.size(), sizeof(u64)));
}

}  // namespace perfref
