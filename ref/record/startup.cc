#include "perfref/record/startup.h"

#include <sys/mman.h>

#include <climits>
#include <fstream>

#include "perfref/base/scanning.h"
#include "perfref/record/attach.h"
#include "perfref/record/build_id.h"

namespace perfref {
namespace {

u64 take_hex(std::string_view& text, char separator) {
  return parse_number(take_until(text, separator), 16).value_or(0);
}

Mmap2 kernel_code(u64 address, u64 size, u64 offset, std::string name) {
  return {.map = {.pid = -1,
                  .addr = address,
                  .len = size,
                  .pgoff = offset,
                  .filename = std::move(name)},
          .prot = PROT_READ | PROT_EXEC};
}

// Listing every symbol takes the kernel longer than all the rest of a short recording, so this
// stops at the first one in the text. The end of the text stays unknown, and perf does not need it.
std::optional<Mmap2> kernel_image() {
  std::optional<Mmap2> image;
  std::ifstream symbols("/proc/kallsyms");
  for (std::string line; std::getline(symbols, line);) {
    std::string_view rest = line;
    const u64 address = take_hex(rest, ' ');
    take_until(rest, ' ');
    if (image && address != image->map.addr) break;
    if (rest != "_text" && rest != "_stext") continue;
    if (address == 0) break;
    image = kernel_code(address, UINT64_MAX - address, address,
                        "[kernel.kallsyms]" + std::string(rest));
    if (rest == "_text") break;
  }
  return image;
}

// "ext4 1130496 1 - Live 0xffffffffc0a00000"
Mmap2 parse_module(std::string_view line) {
  const std::string_view name = take_until(line, ' ');
  const u64 size = parse_number(take_until(line, ' ')).value_or(0);
  for (int skipped = 0; skipped < 3; ++skipped) take_until(line, ' ');
  return kernel_code(take_hex(line, ' '), size, 0, formatted("[{}]", name));
}

// "55d0c000-55d0e000 r-xp 00002000 fe:00 248139    /usr/bin/true"
Mmap2 parse_mapping(pid_t pid, std::string_view line) {
  Mmap2 mapping{.map = {.pid = pid, .tid = pid, .addr = take_hex(line, '-')}};
  mapping.map.len = take_hex(line, ' ') - mapping.map.addr;
  for (const char letter : take_until(line, ' ')) {
    if (letter == 'r') mapping.prot |= PROT_READ;
    if (letter == 'w') mapping.prot |= PROT_WRITE;
    if (letter == 'x') mapping.prot |= PROT_EXEC;
    if (letter == 'p') mapping.flags = MAP_PRIVATE;
    if (letter == 's') mapping.flags = MAP_SHARED;
  }
  mapping.map.pgoff = take_hex(line, ' ');
  mapping.maj = static_cast<u32>(take_hex(line, ':'));
  mapping.min = static_cast<u32>(take_hex(line, ' '));
  mapping.ino = parse_number(take_until(line, ' ')).value_or(0);
  const std::string_view name = trimmed(line);
  mapping.map.filename = name.empty() ? "//anon" : std::string(name.substr(0, PATH_MAX - 1));
  return mapping;
}

}  // namespace

void StartupRecords::add(RecordType type, u16 misc, RecordBody body) {
  must(encode_record({type, misc, std::move(body)}, context_, bytes_));
}

void StartupRecords::add_mapping(Mmap2 mapping, u16 misc, Buffer build_id) {
  if (!build_id.empty()) {
    misc |= misc::kMmapBuildId;
    mapping.build_id_size = static_cast<u8>(build_id.size());
    build_id.resize(kBuildIdRoom);
    mapping.build_id = build_id;
  }
  add(RecordType::mmap2, misc, std::move(mapping));
}

void StartupRecords::add_kernel(const Notify& notify) {
  std::optional<Mmap2> image = kernel_image();
  if (!image) {
    return notify("kernel samples will have no names: kernel.kptr_restrict hides the addresses");
  }
  std::vector<Mmap2> modules;
  for (const std::string& line : lines_of("/proc/modules")) {
    const Mmap& module = modules.emplace_back(parse_module(line)).map;
    if (module.addr > image->map.addr) {
      image->map.len = std::min(image->map.len, module.addr - image->map.addr);
    }
  }
  add_mapping(*image, misc::kKernel, build_id_of_notes("/sys/kernel/notes"));
  for (const Mmap2& module : modules) {
    const std::string& bracketed = module.map.filename.value;
    const Path directory = "/sys/module/" + bracketed.substr(1, bracketed.size() - 2);
    add_mapping(module, misc::kKernel, build_id_of_notes(directory / "notes/.note.gnu.build-id"));
  }
}

void StartupRecords::add_name(pid_t pid, pid_t tid) {
  constexpr size_t kLongestName = 15;  // /proc makes those of kernel threads longer.
  const std::string name = first_line_of(formatted("/proc/{}/task/{}/comm", pid, tid));
  if (!name.empty()) add(RecordType::comm, 0, Comm{{pid, tid}, name.substr(0, kLongestName)});
}

// Tasks may end at any point of this, and then leave empty files.
void StartupRecords::add_process(pid_t pid, bool data_mappings) {
  add_threads(pid);
  add_mappings(pid, data_mappings);
}

// A FORK replaces what a reader knows of that thread, so it goes before the name and mappings.
void StartupRecords::add_threads(pid_t pid) {
  for (const pid_t tid : tasks_in(formatted("/proc/{}/task", pid))) {
    const pid_t parent = tid == pid ? parent_of(pid) : pid;
    add(RecordType::fork, misc::kForkExisting, TaskChange{pid, parent, tid, parent});
    add_name(pid, tid);
  }
}

// A thread that has ended shows no mappings, and the first may well end before the others.
void StartupRecords::add_mappings(pid_t pid, bool data_mappings) {
  for (const pid_t tid : tasks_in(formatted("/proc/{}/task", pid))) {
    const Path task = formatted("/proc/{}/task/{}", pid, tid);
    const std::vector<std::string> lines = lines_of(task / "maps");
    for (const std::string& line : lines) {
      const Mmap2 mapping = parse_mapping(pid, line);
      if ((mapping.prot & PROT_EXEC) != 0) {
        add_mapping(mapping, misc::kUser, build_id_of(mapping, task));
      } else if (data_mappings) {
        add_mapping(mapping, misc::kUser | misc::kMmapData, {});
      }
    }
    if (!lines.empty()) return;
  }
}

// The process may be in a container, where the name means another file than it does here.
Buffer StartupRecords::build_id_of(const Mmap2& mapping, const Path& task) {
  if (mapping.ino == 0) return {};
  const std::tuple file(mapping.maj, mapping.min, mapping.ino);
  if (const auto known = build_ids_.find(file); known != build_ids_.end()) return known->second;
  Buffer id = build_id_of_elf(task / ("root" + mapping.map.filename.value));
  // A process that has just ended says nothing about the others that map the same file.
  std::error_code gone;
  if (!id.empty() || exists(task / "root", gone)) build_ids_[file] = id;
  return id;
}

}  // namespace perfref
