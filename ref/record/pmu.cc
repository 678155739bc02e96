#include "perfref/record/pmu.h"

#include "perfref/base/result.h"

namespace perfref {

std::vector<Pmu> pmus_in(const Path& directory) {
  std::vector<Pmu> pmus;
  for (const Path& path : entries_of(directory)) {
    const std::optional<u64> type = parse_number(first_line_of(path / "type"));
    if (!type) continue;
    // A PMU outside the cores names one CPU of each socket, which counts for all.
    const bool lists_cores = exists(path / "cpus");
    const std::string cpus = first_line_of(path / (lists_cores ? "cpus" : "cpumask"));
    if (lists_cores && cpus.empty()) continue;  // All of them are offline.
    pmus.push_back({.directory = path,
                    .name = path.filename(),
                    .type = static_cast<u32>(*type),
                    .cpus = cpus.empty() ? CpuList() : parse_cpu_list(cpus),
                    .is_core = lists_cores || path.filename() == "cpu"});
  }
  return pmus;
}

u64* config_field(Attr& attr, std::string_view name) {
  if (name == "config") return &attr.config;
  if (name == "config1") return &attr.config1;
  if (name == "config2") return &attr.config2;
  if (name == "config3") return &attr.config3;
  return name == "config4" ? &attr.config4 : nullptr;
}

std::vector<std::string> Pmu::names_in(const char* folder) const {
  std::vector<std::string> names;
  for (const Path& path : entries_of(directory / folder)) {
    const Path kind = path.extension();
    if (kind != ".scale" && kind != ".unit" && kind != ".per-pkg" && kind != ".snapshot") {
      names.push_back(path.filename());
    }
  }
  return names;
}

std::string Pmu::terms_of(std::string_view event) const {
  for (const std::string& known : names_in("events")) {
    if (same_but_for_case(known, event)) return first_line_of(directory / "events" / known);
  }
  return {};
}

// A format such as "config:0-7,32-35" takes the value's bits from the lowest on.
bool Pmu::set_term(Attr& attr, std::string_view term, u64 value) const {
  const std::string format = first_line_of(directory / "format" / term);
  std::string_view bits = format;
  u64* field = config_field(attr, take_until(bits, ':'));
  if (field == nullptr) return false;
  u64 rest = value;
  size_t width = 0;
  for (const int bit : parse_cpu_list(bits)) {
    if (bit >= 64) break;
    *field = (*field & ~(u64{1} << bit)) | (rest & 1) << bit;
    rest >>= 1;
    ++width;
  }
  if (rest == 0) return true;
  fail(kUsageError, formatted("{:#x} does not fit in the {} of {}'s term {}", value,
                              counted(width, "bit"), name, term));
}

}  // namespace perfref
