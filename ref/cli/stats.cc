#include <nlohmann/json.hpp>

#include "perfref/cli/commands.h"
#include "perfref/cli/mapped_input.h"
#include "perfref/cli/terminal.h"
#include "perfref/file/census.h"
#include "perfref/file/reader.h"

namespace perfref::cli {
namespace {

using Json = nlohmann::ordered_json;

// What the header says of the machine and the command.
std::vector<std::pair<std::string, std::string>> facts(const Metadata& metadata) {
  std::vector<std::pair<std::string, std::string>> facts = {
      {"producer", metadata.producer()},
      {"layout", std::string(layout_name(metadata.layout))},
      {"endian", std::string(order_name(metadata.order))}};
  for (const auto& [label, id] :
       {std::pair("hostname", FeatureId::hostname), std::pair("kernel", FeatureId::osrelease),
        std::pair("arch", FeatureId::arch), std::pair("cpu", FeatureId::cpudesc),
        std::pair("command", FeatureId::cmdline)}) {
    if (const auto text = metadata.feature<StringFeature>(id)) {
      facts.emplace_back(label, text->value.value);
    } else if (const auto command = metadata.feature<Cmdline>(id)) {
      std::string line;
      for (const Text& argument : command->args) line.append(argument.value).push_back(' ');
      if (!line.empty()) line.pop_back();
      facts.emplace_back(label, line);
    }
  }
  return facts;
}

std::string as_json(const Reader& reader, const Census& census) {
  const Metadata& metadata = reader.metadata();
  Json stats = {{"version", 1}, {"complete", reader.status().has_value()}};
  for (const auto& [label, value] : facts(metadata)) stats[label] = value;
  stats["features"] = Json::array();
  for (const auto& [id, section] : metadata.features()) {
    stats["features"].push_back(feature_name(id, metadata.dialect));
  }
  stats["events"] = Json::array();
  for (const Event& event : metadata.events) {
    stats["events"].push_back({{"name", display_name(event)},
                               {"ids", event.ids.size()},
                               {"samples", census.samples_of(event)}});
  }
  stats["samples"] = census.samples();
  stats["lost"] = census.lost();
  stats["lost_samples"] = census.lost_samples();
  nlohmann::json records = nlohmann::json::object();
  for (const auto& [type, count] : census.records()) {
    records[std::to_string(static_cast<u32>(type))] = count;
  }
  stats["records"] = records;
  return stats.dump(2, ' ', true, Json::error_handler_t::replace) + "\n";
}

std::string as_table(const Reader& reader, const Census& census) {
  const Metadata& metadata = reader.metadata();
  std::string text;
  for (const auto& [label, value] : facts(metadata)) {
    text += formatted("{:<10}{}\n", label, printable(value));
  }
  text += "features ";
  for (const auto& [id, section] : metadata.features()) {
    text += formatted(" {}", feature_name(id, metadata.dialect));
  }
  text += formatted("\n{:<10}{}\n{:<10}{}\n", "samples", census.samples(), "lost", census.lost());
  text += formatted("\n{:>12}  event\n", "samples");
  for (const Event& event : metadata.events) {
    text += formatted("{:>12}  {}\n", census.samples_of(event), printable(display_name(event)));
  }
  text += formatted("\n{:>12}  type\n", "records");
  for (const auto& [type, count] : census.records()) {
    text += formatted("{:>12}  {} ({})\n", count, record_name(type, metadata.dialect),
                      static_cast<u32>(type));
  }
  return text;
}

}  // namespace

int run_stats(const StatsOptions& options) {
  Result<Reader> reader = open_mapped_reader(options.file);
  if (!reader) return complain(reader.error(), options.file);
  Census census(reader->metadata());
  while (const RawRecord* record = reader->next()) census.count(*record);
  print(options.json ? as_json(*reader, census) : as_table(*reader, census));
  return reader->status() ? kExitFine : complain(reader->status().error(), options.file);
}

}  // namespace perfref::cli
