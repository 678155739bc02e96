// The bodies of perf's feature sections. Nothing in them is aligned.
#pragma once

#include "perfref/format/user_records.h"

namespace perfref {

struct StringFeature {
  Text value;

  void describe(auto& io) { feature_string(io, "value", value); }
};

template <class T>
struct NumberFeature {
  T value = 0;

  void describe(auto& io) { io.field("value", value); }
};

// The most common shape: a u32 count, then the entries.
template <class Entry>
struct ListFeature {
  std::vector<Entry> entries;

  void describe(auto& io) { counted_items<u32>(io, "entries", entries); }
};

struct Section {
  u64 offset = 0;  // From the start of the file.
  u64 size = 0;

  [[nodiscard]] u64 end() const { return saturating_add(offset, size); }

  void describe(auto& io) {
    io.field("offset", offset);
    io.field("size", size);
  }
};

// Files from tracefs that tell how to read the raw data of tracepoint samples.
struct TracingData {
  static constexpr std::string_view kMagic = "\x17\x08\x44tracing";

  struct Format {
    Text text;

    void describe(auto& io) { counted_text<u64>(io, "text", text, 0); }
  };

  struct System {
    Text name;
    std::vector<Format> formats;

    void describe(auto& io) {
      io.text("name", name, 1, kToEnd);
      counted_items<u32>(io, "formats", formats);
    }
  };

  Bytes magic = as_bytes(kMagic);
  Text version = "0.6";
  u8 big_endian = 0;
  u8 long_size = 8;
  u32 page_size = 4096;
  Text header_page_tag = "header_page";
  Text header_page;
  Text header_event_tag = "header_event";
  Text header_event;
  std::vector<Format> ftrace_formats;
  std::vector<System> systems;
  Text kallsyms;
  Text printk_formats;
  Text saved_cmdlines;

  void describe(auto& io) {
    io.bytes("magic", magic, kMagic.size());
    io.text("version", version, 1, kToEnd);
    io.field("big_endian", big_endian);
    io.switch_order(big_endian != 0 ? ByteOrder::big : ByteOrder::little);
    io.field("long_size", long_size);
    io.field("page_size", page_size);
    io.text("header_page_tag", header_page_tag, 1, kToEnd);
    counted_text<u64>(io, "header_page", header_page, 0);
    io.text("header_event_tag", header_event_tag, 1, kToEnd);
    counted_text<u64>(io, "header_event", header_event, 0);
    counted_items<u32>(io, "ftrace_formats", ftrace_formats);
    counted_items<u32>(io, "systems", systems);
    counted_text<u32>(io, "kallsyms", kallsyms, 0);
    counted_text<u32>(io, "printk_formats", printk_formats, 0);
    if (version.value >= "0.6") counted_text<u64>(io, "saved_cmdlines", saved_cmdlines, 0);
  }
};

struct BuildIds {
  // Starts like a record, with a size that covers the whole entry.
  struct Entry {
    u32 record_type = 0;
    u16 misc = 0;
    bool no_pid = false;  // Before Linux 2.6.35. The name then starts four bytes early.
    BuildId id;

    static bool name_is_early(Cursor ahead) {
      ahead.take(sizeof(u16) + kBuildIdRoom + 4);
      const std::string_view start = as_text(ahead.take(2));
      return start == "[k" || start == "[v" || (start.starts_with('/') && start[1] != '\0');
    }

    void describe(auto& io) {
      io.field("record_type", record_type);
      io.field("misc", misc);
      const u64 fixed = io.deduced("no_pid", no_pid, name_is_early) ? 32 : 36;
      const u64 size = io.count("filename", u16{}, fixed + id.filename.wire_size(kStringUnit));
      if (!no_pid) io.field("pid", id.pid);
      id.describe_id(io);
      io.text("filename", id.filename, kStringUnit, size >= fixed ? size - fixed : UINT16_MAX);
    }
  };

  std::vector<Entry> entries;

  void describe(auto& io) { io.items("entries", entries, kToEnd); }
};

struct NrCpus {
  u32 available = 0;
  u32 online = 0;

  void describe(auto& io) {
    io.field("available", available);
    io.field("online", online);
  }
};

struct Cmdline {
  std::vector<Text> args;

  void describe(auto& io) { counted_items<u32>(io, "args", args); }
};

// The names of the events, matched to the attr table by position.
struct EventDesc {
  struct Entry {
    Attr attr;
    Bytes slack;
    Text name;
    std::vector<u64> ids;

    void describe(auto& io) {
      io.group("attr", attr);
      const u32 slot = std::max(io.context.attr_slot, attr.wire_size());
      io.reserved("slack", slack, slot - attr.wire_size());
      const u64 id_count = io.count("ids", u32{}, ids.size());
      feature_string(io, "name", name);
      io.items("ids", ids, id_count);
    }
  };

  u32 attr_size = Attr::kPortableSize;
  std::vector<Entry> events;

  void describe(auto& io) {
    const u64 count = io.count("events", u32{}, events.size());
    io.field("attr_size", attr_size);
    io.context.attr_slot = attr_size;
    io.items("events", events, count);
  }
};

// Grew twice, and only the bytes that remain tell which revision this is.
struct CpuTopology {
  struct Cpu {
    i32 core_id = 0;
    i32 socket_id = 0;

    void describe(auto& io) {
      io.field("core_id", core_id);
      io.field("socket_id", socket_id);
    }
  };

  std::vector<Text> packages;  // These three hold lists of CPUs, such as "0-3".
  std::vector<Text> cores;
  std::vector<Text> dies;
  bool no_cpus = false;
  std::vector<Cpu> cpus;
  bool no_dies = false;
  std::vector<i32> die_ids;

  void describe(auto& io) {
    counted_items<u32>(io, "packages", packages);
    counted_items<u32>(io, "cores", cores);
    if (io.deduced("no_cpus", no_cpus, no_word_ahead)) return;
    io.items("cpus", cpus, io.context.cpus_available);
    if (io.deduced("no_dies", no_dies, no_word_ahead)) return;
    counted_items<u32>(io, "dies", dies);
    io.items("die_ids", die_ids, io.context.cpus_available);
  }
};

struct NumaNode {
  u32 node = 0;
  u64 total_kb = 0;
  u64 free_kb = 0;
  Text cpus;

  void describe(auto& io) {
    io.field("node", node);
    io.field("total_kb", total_kb);
    io.field("free_kb", free_kb);
    feature_string(io, "cpus", cpus);
  }
};

struct PmuMapping {
  u32 pmu_type = 0;
  Text name;

  void describe(auto& io) {
    io.field("pmu_type", pmu_type);
    feature_string(io, "name", name);
  }
};

struct Group {
  Text name = "{anon_group}";
  u32 leader = 0;   // An index into the attr table.
  u32 members = 0;  // The leader included.

  void describe(auto& io) {
    feature_string(io, "name", name);
    io.field("leader", leader);
    io.field("members", members);
  }
};

// Where the AUXTRACE records lie.
struct AuxtraceIndex {
  std::vector<Section> entries;

  void describe(auto& io) { counted_items<u64>(io, "entries", entries); }
};

struct Caches {
  struct Cache {
    u32 level = 0;
    u32 line_size = 0;
    u32 sets = 0;
    u32 ways = 0;
    Text kind;
    Text size;
    Text cpus;

    void describe(auto& io) {
      io.field("level", level);
      io.field("line_size", line_size);
      io.field("sets", sets);
      io.field("ways", ways);
      feature_string(io, "kind", kind);
      feature_string(io, "size", size);
      feature_string(io, "cpus", cpus);
    }
  };

  u32 version = 1;
  std::vector<Cache> entries;

  void describe(auto& io) {
    io.field("version", version);
    counted_items<u32>(io, "entries", entries);
  }
};

// Both are 0 if the producer did not look.
struct SampleTime {
  u64 first = 0;
  u64 last = 0;

  void describe(auto& io) {
    io.field("first", first);
    io.field("last", last);
  }
};

struct MemTopology {
  struct Node {
    u64 node = 0;
    u64 size = 0;
    u64 bits = 0;
    Words blocks;  // A bitmap of the memory blocks that belong to the node.

    void describe(auto& io) {
      io.field("node", node);
      io.field("size", size);
      io.field("bits", bits);
      io.items("blocks", blocks, saturating_add(bits, 63) / 64);
    }
  };

  u64 version = 1;
  u64 block_size = 0;
  std::vector<Node> entries;

  void describe(auto& io) {
    io.field("version", version);
    io.field("block_size", block_size);
    counted_items<u64>(io, "entries", entries);
  }
};

struct DirFormat {
  u64 version = 1;

  void describe(auto& io) { io.field("version", version); }
};

struct BpfProgram {
  u64 arrays = 0;
  Bytes info;
  Bytes data;

  void describe(auto& io) {
    const u64 info_size = io.count("info", u32{}, info.size());
    const u64 data_size = io.count("data", u32{}, data.size());
    io.hex("arrays", arrays);
    io.bytes("info", info, info_size);
    io.bytes("data", data, data_size);
  }
};

struct BpfBtf {
  u32 id = 0;
  Bytes data;

  void describe(auto& io) {
    io.field("id", id);
    counted_bytes<u32>(io, "data", data);
  }
};

struct Compression {
  static constexpr u32 kZstd = 1;
  static constexpr u32 kUsualMmapLen = 528384;

  u32 version = 0;
  u32 method = kZstd;
  u32 level = 1;
  u32 ratio = 0;
  u32 mmap_len = kUsualMmapLen;  // perf makes room for this much output per compressed record.

  void describe(auto& io) {
    io.field("version", version);
    io.field("method", method);
    io.field("level", level);
    io.field("ratio", ratio);
    io.field("mmap_len", mmap_len);
  }
};

struct Capability {
  Text name;
  Text value;

  void describe(auto& io) {
    feature_string(io, "name", name);
    feature_string(io, "value", value);
  }
};

struct ClockData {
  u32 version = 1;
  u32 clockid = 0;
  u64 wall_ns = 0;
  u64 clock_ns = 0;

  void describe(auto& io) {
    io.field("version", version);
    io.field("clockid", clockid);
    io.field("wall_ns", wall_ns);
    io.field("clock_ns", clock_ns);
  }
};

struct HybridPmu {
  Text pmu;
  Text cpus;

  void describe(auto& io) {
    feature_string(io, "pmu", pmu);
    feature_string(io, "cpus", cpus);
  }
};

struct PmuCapabilities {
  std::vector<Capability> capabilities;
  Text pmu;

  void describe(auto& io) {
    counted_items<u32>(io, "capabilities", capabilities);
    feature_string(io, "pmu", pmu);
  }
};

struct CpuDomainInfo {
  struct Domain {
    u32 domain = 0;
    Text name;
    Text cpumask;
    Text cpulist;

    void describe(auto& io) {
      io.field("domain", domain);
      if (io.context.schedstat_version >= 17) feature_string(io, "name", name);
      feature_string(io, "cpumask", cpumask);
      feature_string(io, "cpulist", cpulist);
    }
  };

  struct Cpu {
    u32 cpu = 0;
    std::vector<Domain> domains;

    void describe(auto& io) {
      io.field("cpu", cpu);
      counted_items<u32>(io, "domains", domains);
    }
  };

  u32 schedstat_version = 17;
  u32 max_domains = 0;
  std::vector<Cpu> cpus;

  void describe(auto& io) {
    io.field("schedstat_version", schedstat_version);
    io.field("max_domains", max_domains);
    io.context.schedstat_version = schedstat_version;
    io.items("cpus", cpus, io.context.cpus_online);
  }
};

struct ElfMachine {
  u32 e_machine = 0;
  u32 e_flags = 0;

  void describe(auto& io) {
    io.field("e_machine", e_machine);
    io.field("e_flags", e_flags);
  }
};

}  // namespace perfref
