#include "perfref/record/build_id.h"

#include <fcntl.h>
#include <gelf.h>

#include <memory>

#include "perfref/base/scanning.h"
#include "perfref/format/kernel_records.h"

namespace perfref {
namespace {

Buffer find_build_id(Bytes notes) {
  constexpr std::string_view kOwner(ELF_NOTE_GNU, sizeof ELF_NOTE_GNU);
  for (Cursor cursor(notes, ByteOrder::native); cursor.remaining() != 0;) {
    const auto owner_size = cursor.read<u32>();
    const auto size = cursor.read<u32>();
    const auto type = cursor.read<u32>();
    const Bytes owner = cursor.take(round_up(owner_size, 4));
    const Bytes value = at_most(cursor.take(round_up(size, 4)), size);
    if (type == NT_GNU_BUILD_ID && as_text(owner) == kOwner && size <= kBuildIdRoom) {
      return {value.begin(), value.end()};
    }
  }
  return {};
}

}  // namespace

Buffer build_id_of_elf(const Path& path) {
  std::error_code unreadable;
  if (!is_regular_file(path, unreadable) || elf_version(EV_CURRENT) == EV_NONE) return {};
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_begin(file.get(), ELF_C_READ, nullptr),
                                                elf_end);
  GElf_Phdr segment{};
  for (int index = 0; gelf_getphdr(elf.get(), index, &segment) != nullptr; ++index) {
    if (segment.p_type != PT_NOTE) continue;
    const Elf_Data* notes = elf_getdata_rawchunk(elf.get(), static_cast<i64>(segment.p_offset),
                                                 segment.p_filesz, ELF_T_BYTE);
    if (notes == nullptr) continue;
    Buffer id = find_build_id({static_cast<const u8*>(notes->d_buf), notes->d_size});
    if (!id.empty()) return id;
  }
  return {};
}

Buffer build_id_of_notes(const Path& path) { return find_build_id(as_bytes(content_of(path))); }

}  // namespace perfref
