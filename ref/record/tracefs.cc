#include "perfref/record/tracefs.h"

#include <fnmatch.h>
#include <unistd.h>

#include <map>

#include "perfref/base/mapping.h"
#include "perfref/base/result.h"
#include "perfref/base/scanning.h"

namespace perfref {
namespace {

bool has_events(const Path& tracefs) { return access((tracefs / "events").c_str(), R_OK) == 0; }

std::vector<Path> matching(const Path& directory, const std::string& pattern) {
  std::vector<Path> entries = entries_of(directory);
  std::erase_if(entries, [&](const Path& entry) {
    return fnmatch(pattern.c_str(), entry.filename().c_str(), 0) != 0;
  });
  return entries;
}

}  // namespace

Path tracefs_directory() {
  constexpr const char* kUnderDebugfs = "/sys/kernel/debug/tracing";
  constexpr const char* kUsual = "/sys/kernel/tracing";
  return !has_events(kUsual) && has_events(kUnderDebugfs) ? kUnderDebugfs : kUsual;
}

std::vector<Tracepoint> find_tracepoints(const Path& tracefs, const std::string& system,
                                         const std::string& name) {
  const std::string title = quote(system + ":" + name);
  const std::string place = printable(tracefs.native());
  if (!has_events(tracefs)) {
    fail(kUsageError, title + " is no known event, and tracepoints cannot be read in " + place,
         errno == ENOENT ? "As root: mount -t tracefs tracefs " + place
                         : "Usually only root may read that directory.");
  }
  std::vector<Tracepoint> found;
  for (const Path& directory : matching(tracefs / "events", system)) {
    for (const Path& event : matching(directory, name)) {
      if (const std::optional<u64> id = parse_number(first_line_of(event / "id"))) {
        found.push_back({directory.filename(), event.filename(), *id});
      }
    }
  }
  if (found.empty()) {
    fail(kUsageError, "unknown tracepoint " + title, place + "/available_events lists them.");
  }
  return found;
}

// The names of tasks that tracefs remembers are left out: they are of other people's tasks.
TracingData tracing_data(const Path& tracefs, const std::vector<Tracepoint>& tracepoints) {
  const Path events = tracefs / "events";
  TracingData data{.big_endian = ByteOrder::native == ByteOrder::big,
                   .long_size = sizeof(long),
                   .page_size = static_cast<u32>(page_size()),
                   .header_page = content_of(events / "header_page"),
                   .header_event = content_of(events / "header_event"),
                   .printk_formats = content_of(tracefs / "printk_formats")};
  std::map<std::string, std::map<u64, std::string>> names;
  for (const auto& [system, name, id] : tracepoints) names[system][id] = name;
  for (const auto& [system, by_id] : names) {
    auto& formats = system == "ftrace"
                        ? data.ftrace_formats
                        : data.systems.emplace_back(TracingData::System{system}).formats;
    for (const auto& [id, name] : by_id) {
      formats.push_back({content_of(events / system / name / "format")});
    }
  }
  return data;
}

}  // namespace perfref
