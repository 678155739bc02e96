// The bodies of the records that the kernel writes, other than SAMPLE.
#pragma once

#include "perfref/format/sample.h"

namespace perfref {

enum class CpuMode : u8 { unknown, kernel, user, hypervisor, guest_kernel, guest_user };

// The `misc` of a record's header. What the upper bits mean depends on the record's type.
namespace misc {
inline constexpr u16 kCpuModeMask = 7;
inline constexpr u16 kKernel = 1;
inline constexpr u16 kUser = 2;
inline constexpr u16 kUndefined = 0x0ff8;
inline constexpr u16 kMapsTimedOut = 1 << 12;  // MMAP2
inline constexpr u16 kMmapData = 1 << 13;      // MMAP, MMAP2: not executable
inline constexpr u16 kCommExec = 1 << 13;      // COMM
inline constexpr u16 kForkExisting = 1 << 13;  // FORK: do not copy the parent's mappings
inline constexpr u16 kMmapBuildId = 1 << 14;   // MMAP2
inline constexpr u16 kBuildIdSize = 1 << 15;   // Build id entry: its length is valid
}  // namespace misc

inline constexpr size_t kBuildIdRoom = 20;

struct Mmap {
  i32 pid = 0;
  i32 tid = 0;
  u64 addr = 0;
  u64 len = 0;
  u64 pgoff = 0;  // In bytes. For the kernel, the address of the symbol that ends the name.
  Text filename;

  void describe_range(auto& io) {
    io.field("pid", pid);
    io.field("tid", tid);
    io.hex("addr", addr);
    io.hex("len", len);
    io.hex("pgoff", pgoff);
  }

  void describe(auto& io) {
    describe_range(io);
    record_text(io, "filename", filename);
  }
};

struct Mmap2 {
  Mmap map;
  u32 maj = 0;
  u32 min = 0;
  u64 ino = 0;
  u64 ino_generation = 0;
  u8 build_id_size = 0;
  Bytes reserved;
  Bytes build_id;
  bool no_prot = false;  // Before Linux 3.16, the name came in place of prot and flags.
  u32 prot = 0;
  u32 flags = 0;

  static bool name_is_next(Cursor ahead) {
    const std::string_view start = as_text(ahead.take(2));
    return !start.empty() && (start[0] == '/' || start[0] == '[') && start[1] != '\0';
  }

  void describe(auto& io) {
    map.describe_range(io);
    if (io.context.misc & misc::kMmapBuildId) {
      io.field("build_id_size", build_id_size);
      io.reserved("reserved", reserved, 3);
      io.bytes("build_id", build_id, kBuildIdRoom);
    } else {
      io.field("maj", maj);
      io.field("min", min);
      io.field("ino", ino);
      io.field("ino_generation", ino_generation);
    }
    if (io.deduced("no_prot", no_prot, name_is_next)) {
      prot = flags = 0;
    } else {
      io.field("prot", prot);
      io.field("flags", flags);
    }
    record_text(io, "filename", map.filename);
  }
};

// Counts records of any type and any event that did not fit in one ring.
struct Lost {
  u64 id = 0;
  u64 lost = 0;

  void describe(auto& io) {
    io.field("id", id);
    io.field("lost", lost);
  }
};

// perf adds these at the end for the same losses that LOST counts, so the two must not be summed.
struct LostSamples {
  u64 lost = 0;

  void describe(auto& io) { io.field("lost", lost); }
};

// ITRACE_START, and SWITCH_CPU_WIDE, where it is the other task.
struct TaskId {
  i32 pid = 0;
  i32 tid = 0;

  void describe(auto& io) {
    io.field("pid", pid);
    io.field("tid", tid);
  }
};

struct Comm {
  TaskId task;
  Text comm;

  void describe(auto& io) {
    task.describe(io);
    record_text(io, "comm", comm);
  }
};

// FORK and EXIT.
struct TaskChange {
  i32 pid = 0;
  i32 ppid = 0;
  i32 tid = 0;
  i32 ptid = 0;
  u64 time = 0;

  void describe(auto& io) {
    io.field("pid", pid);
    io.field("ppid", ppid);
    io.field("tid", tid);
    io.field("ptid", ptid);
    io.field("time", time);
  }
};

// THROTTLE and UNTHROTTLE.
struct Throttle {
  u64 time = 0;
  u64 id = 0;
  u64 stream_id = 0;

  void describe(auto& io) {
    io.field("time", time);
    io.field("id", id);
    io.field("stream_id", stream_id);
  }
};

struct Read {
  TaskId task;
  ReadValues read;

  void describe(auto& io) {
    task.describe(io);
    io.group("read", read);
  }
};

struct Aux {
  static constexpr u64 kTruncated = 1;

  u64 aux_offset = 0;
  u64 aux_size = 0;
  u64 flags = 0;

  void describe(auto& io) {
    io.field("aux_offset", aux_offset);
    io.field("aux_size", aux_size);
    io.hex("flags", flags);
  }
};

struct Namespaces {
  struct Link {
    u64 dev = 0;
    u64 ino = 0;

    void describe(auto& io) {
      io.field("dev", dev);
      io.field("ino", ino);
    }
  };

  TaskId task;
  std::vector<Link> links;  // net, uts, ipc, pid, user, mnt, cgroup

  void describe(auto& io) {
    task.describe(io);
    counted_items<u64>(io, "links", links);
  }
};

struct Ksymbol {
  u64 addr = 0;
  u32 len = 0;
  u16 ksym_type = 0;  // 1 BPF, 2 out of line
  u16 flags = 0;      // 1 unregister
  Text name;

  void describe(auto& io) {
    io.hex("addr", addr);
    io.field("len", len);
    io.field("ksym_type", ksym_type);
    io.field("flags", flags);
    record_text(io, "name", name);
  }
};

struct BpfEvent {
  u16 action = 0;  // 1 load, 2 unload
  u16 flags = 0;
  u32 id = 0;
  Bytes tag;

  void describe(auto& io) {
    io.field("action", action);
    io.field("flags", flags);
    io.field("id", id);
    io.bytes("tag", tag, 8);
  }
};

struct Cgroup {
  u64 id = 0;
  Text path;

  void describe(auto& io) {
    io.field("id", id);
    record_text(io, "path", path);
  }
};

struct TextPoke {
  u64 addr = 0;
  Bytes old_bytes;
  Bytes new_bytes;
  Bytes fill;

  void describe(auto& io) {
    io.hex("addr", addr);
    const u64 old_size = io.count("old_bytes", u16{}, old_bytes.size());
    const u64 new_size = io.count("new_bytes", u16{}, new_bytes.size());
    io.bytes("old_bytes", old_bytes, old_size);
    io.bytes("new_bytes", new_bytes, new_size);
    const u64 used = 2 * sizeof(u16) + old_size + new_size;
    io.reserved("fill", fill, round_up(used, 8) - used);
  }
};

struct AuxOutputHwId {
  u64 hw_id = 0;

  void describe(auto& io) { io.field("hw_id", hw_id); }
};

// The user frames of the samples whose callchains end in this cookie.
struct CallchainDeferred {
  u64 cookie = 0;
  Words callchain;

  void describe(auto& io) {
    io.hex("cookie", cookie);
    counted_items<u64>(io, "callchain", callchain);
  }
};

}  // namespace perfref
