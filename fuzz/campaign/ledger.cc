#include "fuzz/campaign/ledger.h"

#include <nlohmann/json.hpp>

#include <format>

namespace perfref::fuzz {

using Kind = Symptom::Kind;

// NOLINTBEGIN(modernize-avoid-c-arrays)
NLOHMANN_JSON_SERIALIZE_ENUM(Kind, {{Kind::crash, "crash"},
                                    {Kind::hang, "hang"},
                                    {Kind::memory, "memory"},
                                    {Kind::wrong_count, "wrong_count"},
                                    {Kind::refusal, "refusal"}})
// NOLINTEND(modernize-avoid-c-arrays)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Symptom, kind, summary, located, details)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Find, target, symptom, essence, loop, file, command, size,
                                   original_size, hits, found_after, fixed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tally, seconds, cpu_seconds, runs, coverage, unit, corpus, curve,
                                   remark)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Ledger, directory, targets, finds)

std::string Find::signature() const {
  const std::string what = loop.empty() ? symptom.summary : symptom.summary + " at " + loop;
  return essence.empty() ? what : std::format("{}, with {}", what, joined(essence, ", "));
}

Ledger Ledger::parse(std::string_view json, const Path& origin) {
  const auto refuse = [&](const std::string& why) {
    fail(kBadInput, printable(origin.native()) + ": " + why);
  };
  Ledger ledger;
  try {
    const nlohmann::json document = nlohmann::json::parse(json);
    if (const int version = document.at("version"); version != kVersion) {
      refuse(std::format("it has version {}, and this release knows {}", version, kVersion));
    }
    document.get_to(ledger);
  } catch (const nlohmann::json::exception& error) {
    refuse(std::format("it is damaged ({}). Move the folder aside, and give its finds/ to --seeds",
                       printable(error.what())));
  }
  for (const Find& find : ledger.finds) {
    const bool is_name =
        !find.file.empty() && find.file[0] != '.' && Path(find.file).filename() == find.file;
    if (!is_name) refuse(quote(find.file) + " is not the name of a file in finds/");
  }
  return ledger;
}

std::string Ledger::to_json() const {
  nlohmann::json document = *this;
  document["version"] = kVersion;
  return document.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

Tally Ledger::total() const {
  Tally sum;
  for (const auto& [name, tally] : targets) {
    sum.cpu_seconds += tally.cpu_seconds;
    sum.runs += tally.runs;
    sum.coverage += tally.coverage;
    sum.unit = tally.unit;
  }
  return sum;
}

size_t Ledger::open_finds() const {
  return static_cast<size_t>(std::ranges::count(finds, false, &Find::fixed));
}

}  // namespace perfref::fuzz
