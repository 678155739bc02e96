// The bodies of the records that perf itself adds. They have no trailer.
#pragma once

#include "perfref/format/kernel_records.h"

namespace perfref {

struct HeaderAttr {
  Attr attr;
  std::vector<u64> ids;

  void describe(auto& io) {
    io.group("attr", attr);
    io.items("ids", ids, kToEnd);
  }
};

// Obsolete. perf padded the name without counting a NUL, so there may be none.
struct HeaderEventType {
  u64 config = 0;
  Text name;

  void describe(auto& io) {
    io.hex("config", config);
    io.text("name", name, 0, kToEnd);
  }
};

// The tracing data follows this record, outside its size.
struct HeaderTracingData {
  u32 payload_size = 0;

  void describe(auto& io) { io.field("payload_size", payload_size); }
};

// What a HEADER_BUILD_ID record shares with an entry of the BUILD_ID feature.
struct BuildId {
  i32 pid = -1;  // -1 for the host.
  Bytes build_id;
  u8 build_id_size = 0;  // Counts only with misc::kBuildIdSize.
  Bytes reserved;
  Text filename;

  void describe_id(auto& io) {
    io.bytes("build_id", build_id, kBuildIdRoom);
    io.field("build_id_size", build_id_size);
    io.reserved("reserved", reserved, 3);
  }

  void describe(auto& io) {
    io.field("pid", pid);
    describe_id(io);
    record_text(io, "filename", filename);
  }
};

struct IdIndex {
  struct Entry {
    u64 id = 0;
    u64 idx = 0;  // Of the ring.
    i64 cpu = -1;
    i64 tid = -1;

    void describe(auto& io) {
      io.field("id", id);
      io.field("idx", idx);
      io.field("cpu", cpu);
      io.field("tid", tid);
    }
  };

  struct Guest {
    i64 machine_pid = 0;
    i64 vcpu = 0;

    void describe(auto& io) {
      io.field("machine_pid", machine_pid);
      io.field("vcpu", vcpu);
    }
  };

  std::vector<Entry> entries;
  bool has_guests = false;
  std::vector<Guest> guests;

  void describe(auto& io) {
    counted_items<u64>(io, "entries", entries);
    const auto guests_fit = [&](const Cursor& ahead) {
      return !entries.empty() && ahead.remaining() >= entries.size() * sizeof(Guest);
    };
    if (io.deduced("has_guests", has_guests, guests_fit)) {
      io.items("guests", guests, entries.size());
    }
  }
};

struct AuxtraceInfo {
  u32 trace_type = 0;  // 1 Intel PT, 2 BTS, 3 CoreSight, 4 SPE, 5 s390, 6 PTT, 7 VPA DTL
  Bytes reserved;
  Words words;

  void describe(auto& io) {
    io.field("trace_type", trace_type);
    io.reserved("reserved", reserved, 4);
    io.items("words", words, kToEnd);
  }
};

// The trace follows this record, outside its size.
struct Auxtrace {
  u64 payload_size = 0;
  u64 aux_offset = 0;
  u64 reference = 0;
  u32 idx = 0;
  i32 tid = 0;
  i32 cpu = 0;
  Bytes reserved;

  void describe(auto& io) {
    io.field("payload_size", payload_size);
    io.field("aux_offset", aux_offset);
    io.field("reference", reference);
    io.field("idx", idx);
    io.field("tid", tid);
    io.field("cpu", cpu);
    io.reserved("reserved", reserved, 4);
  }
};

struct AuxtraceError {
  u32 error_type = 0;
  u32 code = 0;
  i32 cpu = 0;
  TaskId task;
  u32 format = 0;
  u64 ip = 0;
  u64 time = 0;
  Text message;
  i32 machine_pid = 0;
  i32 vcpu = 0;

  void describe(auto& io) {
    io.field("error_type", error_type);
    io.field("code", code);
    io.field("cpu", cpu);
    task.describe(io);
    io.field("format", format);
    io.hex("ip", ip);
    if (format >= 1) io.field("time", time);
    if (format >= 2) {
      char_array(io, "message", message, 64);
      io.field("machine_pid", machine_pid);
      io.field("vcpu", vcpu);
    } else {
      record_text(io, "message", message);
    }
  }
};

struct ThreadMap {
  struct Thread {
    i64 pid = -1;
    Text comm;

    void describe(auto& io) {
      io.field("pid", pid);
      char_array(io, "comm", comm, 16);
    }
  };

  std::vector<Thread> threads;

  void describe(auto& io) { counted_items<u64>(io, "threads", threads); }
};

// Packed, so its fields may be misaligned.
struct CpuMap {
  enum class Form : u16 { list, mask, range };

  Form form = Form::list;
  std::vector<u16> cpus;  // 0xffff stands for any CPU.
  u16 word_size = 4;
  Bytes reserved;
  std::vector<u32> mask32;
  Words mask64;
  u8 any_cpu = 0;
  u16 first = 0;
  u16 last = 0;

  void describe(auto& io) {
    io.field("form", form);
    if (form == Form::list) {
      counted_items<u16>(io, "cpus", cpus);
    } else if (form == Form::mask) {
      const u64 words = io.count("mask", u16{}, word_size == 8 ? mask64.size() : mask32.size());
      io.field("word_size", word_size);
      if (word_size == 8) {
        io.reserved("reserved", reserved, 4);
        io.items("mask", mask64, words);
      } else {
        io.items("mask", mask32, words);
      }
    } else if (form == Form::range) {
      io.field("any_cpu", any_cpu);
      io.reserved("reserved", reserved, 1);
      io.field("first", first);
      io.field("last", last);
    }
  }
};

struct StatConfig {
  struct Term {
    u64 tag = 0;  // 0 aggr_mode, 1 interval, 2 scale, 3 aggr_level
    u64 value = 0;

    void describe(auto& io) {
      io.field("tag", tag);
      io.field("value", value);
    }
  };

  std::vector<Term> terms;

  void describe(auto& io) { counted_items<u64>(io, "terms", terms); }
};

struct Stat {
  u64 id = 0;
  u32 cpu = 0;  // These two are indexes into the CPU and thread maps.
  u32 thread = 0;
  u64 value = 0;
  u64 time_enabled = 0;
  u64 time_running = 0;

  void describe(auto& io) {
    io.field("id", id);
    io.field("cpu", cpu);
    io.field("thread", thread);
    io.field("value", value);
    io.field("time_enabled", time_enabled);
    io.field("time_running", time_running);
  }
};

struct StatRound {
  u64 final = 0;
  u64 time = 0;

  void describe(auto& io) {
    io.field("final", final);
    io.field("time", time);
  }
};

struct EventUpdate {
  enum class Kind : u64 { unit, scale, name, cpus };

  Kind kind = Kind::unit;
  u64 id = 0;
  Text text;
  double scale = 1;
  CpuMap cpus;

  void describe(auto& io) {
    io.field("kind", kind);
    io.field("id", id);
    if (kind == Kind::unit) record_text(io, "unit", text);
    if (kind == Kind::scale) io.field("scale", scale);
    if (kind == Kind::name) record_text(io, "name", text);
    if (kind == Kind::cpus) io.group("cpus", cpus);
  }
};

// How to turn the processor's time stamp counter into the clock of the samples.
struct TimeConv {
  u64 time_shift = 0;
  u64 time_mult = 0;
  u64 time_zero = 0;
  bool short_form = false;
  u64 time_cycles = 0;
  u64 time_mask = 0;
  u8 cap_user_time_zero = 0;
  u8 cap_user_time_short = 0;
  Bytes reserved;

  void describe(auto& io) {
    io.field("time_shift", time_shift);
    io.field("time_mult", time_mult);
    io.field("time_zero", time_zero);
    if (io.deduced("short_form", short_form, no_word_ahead)) return;
    io.field("time_cycles", time_cycles);
    io.hex("time_mask", time_mask);
    io.field("cap_user_time_zero", cap_user_time_zero);
    io.field("cap_user_time_short", cap_user_time_short);
    io.reserved("reserved", reserved, 6);
  }
};

// COMPRESSED is Opaque: zstd bytes up to its end. This form can be padded.
struct Compressed2 {
  Bytes data;

  void describe(auto& io) { counted_bytes<u64>(io, "data", data); }
};

struct BpfMetadata {
  struct Entry {
    Text key;
    Text value;

    void describe(auto& io) {
      char_array(io, "key", key, 64);
      char_array(io, "value", value, 256);
    }
  };

  Text prog_name;
  std::vector<Entry> entries;

  void describe(auto& io) {
    char_array(io, "prog_name", prog_name, 512);
    counted_items<u64>(io, "entries", entries);
  }
};

// What opens both records of /proc/schedstat counters.
struct SchedstatKey {
  u64 time = 0;
  u32 cpu = 0;
  u16 version = 17;

  void describe(auto& io) {
    io.field("time", time);
    io.field("cpu", cpu);
    io.field("version", version);
  }
};

struct SchedstatCpu {
  SchedstatKey key;
  Bytes reserved;
  std::vector<u32> counts = std::vector<u32>(6);
  std::vector<u64> totals = std::vector<u64>(3);

  void describe(auto& io) {
    key.describe(io);
    io.reserved("reserved", reserved, 2);
    io.items("counts", counts, 6);
    io.items("totals", totals, 3);
  }
};

struct SchedstatDomain {
  SchedstatKey key;
  u16 domain = 0;
  std::vector<u32> counts;

  void describe(auto& io) {
    key.describe(io);
    io.field("domain", domain);
    io.items("counts", counts, key.version >= 17 ? 45 : 36);
  }
};

}  // namespace perfref
