#include "field_tables.h"

#include <format>
#include <map>
#include <set>

#include "perfref/format/header.h"
#include "perfref/format/record.h"

namespace perfref::test {
namespace {

// Values to give fields, and the variations that only the bytes reveal.
using Settings = std::map<std::string, u64>;

struct WireField {
  std::string type;
  std::string name;
  size_t size = 0;  // If it is fixed.

  [[nodiscard]] std::string text() const { return type + " " + name; }
};

// The visitor that lists a layout's fields with their types. Of a list, it visits one item.
class Tabulator {
 public:
  Tabulator(const Context& surroundings, Settings settings)
      : context(surroundings), settings_(std::move(settings)) {}

  template <class T>
  void field(Name name, T& value) {
    const auto chosen = settings_.find(std::string(name));
    if (chosen != settings_.end()) value = static_cast<T>(chosen->second);
    add(type_of<T>(), name, sizeof value);
  }

  void hex(Name name, auto& value) { field(name, value); }
  void flags(Name name, u64& word, Flags /*names*/) { field(name, word); }
  void bitfield(Name name, u64& word, Flags /*names*/) { field(name, word); }

  template <class Width>
  u64 count(Name name, Width /*width*/, u64 /*number*/) {
    counted_.insert(name);
    add(type_of<Width>(), std::format("#{}", name), sizeof(Width));
    return 0;
  }

  void items(Name name, Words& /*words*/, Extent extent) {
    add("u64" + length(name, extent), name);
  }

  template <class T>
  void items(Name name, std::vector<T>& /*list*/, Extent extent) {
    const std::string brackets = length(name, extent);
    if constexpr (std::is_arithmetic_v<T>) {
      add(type_of<T>() + brackets, name);
    } else if constexpr (std::is_same_v<T, Text>) {
      add("str" + brackets, name);
    } else {
      T item;
      add("{" + inside(item) + "}" + brackets, name);
    }
  }

  // Some fields are there only after bytes that are not empty.
  void bytes(Name name, auto& value, Extent extent) {
    static const Buffer some(1);
    value = some;
    add("u8" + length(name, extent), name);
  }

  void reserved(Name name, Bytes /*value*/, u64 size) {
    add("u8" + length(name, size), name, size);
  }

  void text(Name name, Text& /*text*/, size_t unit, Extent extent) {
    if (unit == kStringUnit && !fields.empty() &&
        fields.back().text() == std::format("u32 #{}", name)) {
      fields.pop_back();
      return add("str", name);
    }
    add(!extent.open || unit == 0 ? "char" + length(name, extent)
        : unit == 1               ? "cstr"
                                  : "cstr8",
        name);
  }

  void group(Name name, auto& layout) {
    if constexpr (std::is_same_v<decltype(layout), Attr&>) {
      add("attr", name);
    } else if constexpr (std::is_same_v<decltype(layout), ReadValues&>) {
      add("values", name);
    } else if constexpr (std::is_same_v<decltype(layout), CpuMap&>) {
      add("CPU_MAP", name);
    } else {
      add("{" + inside(layout) + "}", name,
          std::is_same_v<decltype(layout), Section&> ? sizeof(Section) : 0);
    }
  }

  bool deduced(Name name, bool& flag, auto /*test*/) {
    return flag = settings_.contains(std::string(name));
  }
  static void padding(Name /*name*/, std::optional<Bytes>& /*extra*/, size_t /*unit*/) {}
  static void hold_back(size_t /*size*/) {}
  static void switch_order(ByteOrder /*order*/) {}

  [[nodiscard]] std::string line() const {
    std::vector<std::string> texts;
    texts.reserve(fields.size());
    for (const WireField& field : fields) texts.push_back(field.text());
    return joined(texts, ", ");
  }

  Context context;
  std::vector<WireField> fields;

 private:
  template <class T>
  static std::string type_of() {
    if (std::is_floating_point_v<T>) return "double";
    return std::format("{}{}", std::is_signed_v<T> ? "i" : "u", 8 * sizeof(T));
  }

  std::string length(Name name, Extent extent) {
    if (counted_.erase(name) != 0) return "[#]";
    if (extent.open) return "[]";
    return extent.count == 0 ? "[n]" : std::format("[{}]", extent.count);
  }

  std::string inside(auto& layout) {
    Tabulator inner(context, settings_);
    layout.describe(inner);
    return inner.line();
  }

  void add(std::string type, Name name, size_t size = 0) {
    fields.push_back({std::move(type), std::string(name), size});
  }

  Settings settings_;
  std::set<Name> counted_;
};

template <class Layout>
Tabulator tabulated(Layout layout, const Attr& attr = {}, const Settings& settings = {},
                    u16 misc = 0) {
  const Event event = make_event(attr);
  Tabulator tabulator({.misc = misc, .event = &event}, settings);
  layout.describe(tabulator);
  return tabulator;
}

std::string by_offset(const Tabulator& layout) {
  std::string table = "| offset | field | type |\n| --- | --- | --- |\n";
  size_t offset = 0;
  for (const WireField& field : layout.fields) {
    table += std::format("| {} | `{}` | `{}` |\n", offset, field.name, field.type);
    offset += field.size;
  }
  return table;
}

// The fields with every bit set, and the bits that bring each about by themselves.
template <class Layout>
std::string by_bit() {
  const auto fields = [](u64 sample_type) {
    const Attr attr{.sample_type = sample_type, .branch_sample_type = known_bits(kBranchBits)};
    return tabulated(Layout(), attr).fields;
  };
  std::string table = "| field | type | with bit |\n| --- | --- | --- |\n";
  for (const WireField& field : fields(known_bits(kSampleBits))) {
    std::vector<std::string> bits;
    for (size_t bit = 0; bit < kSampleBits.size(); ++bit) {
      if (std::ranges::count(fields(u64{1} << bit), field.name, &WireField::name) == 0) continue;
      bits.push_back(std::format("{} {}", bit, kSampleBits[bit].name));
    }
    table += std::format("| `{}` | `{}` | {} |\n", field.name, field.type, joined(bits, " or "));
  }
  return table;
}

std::string bits_of(Flags flags) {
  std::vector<std::string> names;
  int shift = 0;
  for (const Flag& flag : flags) {
    const std::string last = flag.width > 1 ? std::format("-{}", shift + flag.width - 1) : "";
    names.push_back(std::format("{}{} {}", shift, last, flag.name));
    shift += flag.width;
  }
  return joined(names, ", ");
}

struct Variation {
  Name of;
  Name when;
  Settings settings;
  u16 misc = 0;
};

const std::vector<Variation> kVariants = {
    {"MMAP2", "with misc bit 14", {}, misc::kMmapBuildId},
    {"MMAP2", "before Linux 3.16", {{"no_prot", 1}}},
    {"ID_INDEX", "if there is room", {{"has_guests", 1}}},
    {"AUXTRACE_ERROR", "format 1", {{"format", 1}}},
    {"AUXTRACE_ERROR", "format 2", {{"format", 2}}},
    {"CPU_MAP", "form 1, words of 4", {{"form", 1}}},
    {"CPU_MAP", "form 1, words of 8", {{"form", 1}, {"word_size", 8}}},
    {"CPU_MAP", "form 2", {{"form", 2}}},
    {"EVENT_UPDATE", "kind 1", {{"kind", 1}}},
    {"EVENT_UPDATE", "kind 2", {{"kind", 2}}},
    {"EVENT_UPDATE", "kind 3", {{"kind", 3}}},
    {"TIME_CONV", "the short form", {{"short_form", 1}}},
    {"SCHEDSTAT_DOMAIN", "before version 17", {{"version", 16}}},
    {"BUILD_ID", "before Linux 2.6.35", {{"no_pid", 1}}},
    {"CPU_TOPOLOGY", "the second form", {{"no_dies", 1}}},
    {"CPU_TOPOLOGY", "the first form", {{"no_cpus", 1}}},
    {"CPU_DOMAIN_INFO", "before version 17", {{"schedstat_version", 16}}},
};

template <class Body>
std::string by_kind(auto kinds, u64 first, u64 last) {
  std::string table = "| id | name | fields |\n| --- | --- | --- |\n";
  for (const auto& kind : kinds) {
    const auto id = static_cast<u64>(kind.id);
    if (id < first || id > last) continue;
    const auto add_row = [&](const Variation& variant) {
      Body body;
      kind.select(body);
      const auto list = [&]<class Layout>(Layout& layout) -> std::string {
        if constexpr (std::is_same_v<Layout, Sample>) return "fields by sample_type";
        if constexpr (std::is_same_v<Layout, Feature>) return "u64 feature, u8[] body";
        return tabulated(layout, {}, variant.settings, variant.misc).line();
      };
      const std::string fields = std::visit(list, body);
      table +=
          std::format("| {} | {}{}{} | {} |\n", id, kind.name, variant.when.empty() ? "" : ", ",
                      variant.when, fields.empty() ? "" : "`" + fields + "`");
    };
    add_row({});
    for (const Variation& variant : kVariants) {
      if (variant.of == kind.name) add_row(variant);
    }
  }
  return table;
}

}  // namespace

std::string field_table(std::string_view name) {
  const auto records = [](Dialect dialect) { return record_kinds(dialect); };
  if (name == "header") return by_offset(tabulated(FileHeader()));
  if (name == "record header") return by_offset(tabulated(RecordHeader()));
  if (name == "attr") return by_offset(tabulated(Attr{.size = Attr::kNewestSize}));
  if (name == "sample") return by_bit<Sample>();
  if (name == "trailer") return by_bit<SampleId>();
  if (name == "kernel records") return by_kind<RecordBody>(records(Dialect::perf).common, 1, 63);
  if (name == "user records") return by_kind<RecordBody>(records(Dialect::perf).common, 64, 255);
  if (name == "features") return by_kind<FeatureBody>(feature_kinds(Dialect::perf).common, 1, 255);
  if (name == "simpleperf records") {
    return by_kind<RecordBody>(records(Dialect::simpleperf).dialect, 0, UINT16_MAX);
  }
  if (name == "simpleperf features")
    return by_kind<FeatureBody>(feature_kinds(Dialect::simpleperf).dialect, 1, 255);
  if (name == "hiperf features")
    return by_kind<FeatureBody>(feature_kinds(Dialect::hiperf).dialect, 1, 255);
  if (name == "values") {
    const auto values = [](u64 format) {
      return tabulated(ReadValues(), {.read_format = format}).line();
    };
    return std::format(
        "| form | fields |\n| --- | --- |\n| Without GROUP | `{}` |\n| With GROUP | `{}` |\n",
        values(known_bits(kReadBits) & ~read_bit("GROUP")), values(known_bits(kReadBits)));
  }
  if (name == "simd") return std::format("`{}`\n", tabulated(SimdRegisters()).line());
  if (name != "bits") fail(kUsageError, "there is no table " + quote(name));
  return std::format(
      "| word | bits |\n| --- | --- |\n| `flags` | {} |\n| `read_format` | {} |\n"
      "| `branch_sample_type` | {} |\n| A branch's `flags` | {} |\n",
      bits_of(kAttrFlags), bits_of(kReadBits), bits_of(kBranchBits), bits_of(kBranchFlags));
}

}  // namespace perfref::test
