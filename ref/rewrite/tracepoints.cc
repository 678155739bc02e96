#include "perfref/rewrite/tracepoints.h"

#include "perfref/check/inspection.h"

namespace perfref {
namespace {

// These two are the least that perf takes. They describe only what every tracepoint has.
constexpr const char* kPageHeader =
    "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
    "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
    "\tfield: char data;\toffset:16;\tsize:4080;\tsigned:1;\n";
constexpr std::string_view kBareFormat =
    "name: {}\nID: {}\nformat:\n"
    "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
    "\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
    "\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;\n"
    "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n\nprint fmt: \"\"\n";

// An event's name is such as "sched:sched_switch", with perhaps a modifier after another colon.
TracingData::System bare_system(const Event& event) {
  const auto word_at = [&](size_t start, const std::string& otherwise) {
    std::string word = event.name.substr(std::min(start, event.name.size()));
    word.erase(std::ranges::find_if(word, [](u8 c) { return std::isalnum(c) == 0 && c != '_'; }),
               word.end());
    return word.empty() ? otherwise : word;
  };
  const std::string system = word_at(0, "unknown");
  const std::string name =
      word_at(system.size() + 1, formatted("tracepoint_{}", event.attr.config));
  return {system, {{formatted(kBareFormat, name, event.attr.config)}}};
}

}  // namespace

std::optional<Buffer> completed_tracing_data(const Metadata& metadata, const EventTable& events,
                                             Ledger& ledger) {
  TracingData tracing = metadata.feature<TracingData>(FeatureId::tracing_data)
                            .value_or(TracingData{.big_endian = metadata.order == ByteOrder::big,
                                                  .header_page = kPageHeader});
  std::set<u64> ids = tracepoint_ids(metadata);
  const size_t known = ids.size();
  for (const Event& event : events) {
    if (event.attr.type == EventType::tracepoint && ids.insert(event.attr.config).second) {
      tracing.systems.push_back(bare_system(event));
    }
  }
  if (ids.size() == known) return std::nullopt;
  ledger.count(Effect::rebuilt, ids.size() - known, "tracepoint format",
               "that the recording lacks, with only the common fields");
  return must(encode_feature({FeatureId::tracing_data, std::move(tracing)}, metadata.context()));
}

}  // namespace perfref
