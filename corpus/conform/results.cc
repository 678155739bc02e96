#include "corpus/conform/results.h"

#include <nlohmann/json.hpp>

#include <format>

#include "corpus/harness/files.h"
#include "perfref/file/writer.h"

namespace perfref::conform {
namespace {

using Json = nlohmann::json;

constexpr int kResultsVersion = 1;

}  // namespace

Outcome outcome_named(std::string_view name) {
  const auto* found = std::ranges::find(kOutcomeNames, name);
  if (found == kOutcomeNames.end()) {
    fail(kUsageError,
         std::format("{} is no outcome. They are {}", quote(name), joined(kOutcomeNames, ", ")));
  }
  return static_cast<Outcome>(found - kOutcomeNames.begin());
}

size_t Results::count(Outcome outcome) const {
  return static_cast<size_t>(std::ranges::count(cases, outcome, &CaseResult::outcome));
}

size_t Results::failures() const {
  return cases.size() - count(Outcome::pass) - count(Outcome::unsupported);
}

size_t Results::new_failures() const {
  return failures() - static_cast<size_t>(std::ranges::count(cases, true, &CaseResult::known));
}

bool Results::tested_nothing() const {
  return !cases.empty() && count(Outcome::unsupported) == cases.size();
}

bool Results::is_ok() const { return new_failures() == 0 && stale.empty() && !tested_nothing(); }

std::string as_json(const Results& results) {
  Json json = {{"version", kResultsVersion}, {"runner", producer_version()},
               {"suite", results.suite},     {"implementation", results.implementation},
               {"stale", results.stale},     {"new_failures", results.new_failures()},
               {"ok", results.is_ok()},      {"cases", Json::array()}};
  for (const std::string_view name : kOutcomeNames) {
    json["outcomes"][std::string(name)] = results.count(outcome_named(name));
  }
  for (const CaseResult& result : results.cases) {
    Json& entry = json["cases"].emplace_back(Json{{"id", result.id},
                                                  {"outcome", name_of(result.outcome)},
                                                  {"details", result.details},
                                                  {"seconds", result.seconds}});
    if (!result.failed()) continue;
    entry.update({{"known", result.known},
                  {"reason", result.reason},
                  {"source", result.source},
                  {"reproduce", result.reproduce}});
  }
  return json.dump(1, ' ', true, Json::error_handler_t::replace) + "\n";
}

Results read_results(const Path& path) {
  const std::string name = printable(path.native());
  try {
    const Json json = Json::parse(harness::read_file(path));
    if (json.at("version").get<int>() != kResultsVersion) {
      fail(kUsageError, name + " holds results of a later version. Upgrade perfref-conform");
    }
    Results results{json.at("suite"), json.at("implementation")};
    for (const Json& entry : json.at("cases").get_ref<const Json::array_t&>()) {
      results.cases.push_back(
          {{outcome_named(entry.at("outcome").get<std::string>()), entry.at("details")},
           entry.at("id"),
           entry.value("seconds", 0.0),
           entry.value("known", false),
           entry.value("reason", ""),
           entry.value("source", ""),
           entry.value("reproduce", "")});
    }
    return results;
  } catch (const Json::exception& error) {
    fail(kUsageError, std::format("{} is not what --json writes: {}", name,
                                  printable(std::string_view(error.what()).substr(0, 200))));
  }
}

}  // namespace perfref::conform
