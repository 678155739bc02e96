#include "fuzz/campaign/diagnosis.h"

#include "perfref/check/check.h"
#include "property/generator_laws.h"

namespace perfref::fuzz {
namespace {

// `check` lets this pass, but nothing says how to read such a file's records.
constexpr const char* kNoEvent = "no event";

Labels traits_of(Input input) {
  Result<Reader> reader = Reader::open(std::move(input));
  if (!reader) return {};
  const Metadata& metadata = reader->metadata();
  std::set<RecordType> types;
  while (const RawRecord* record = reader->next()) types.insert(record->type);

  if (types == std::set{RecordType::finished_round}) types.clear();

  Labels traits;
  if (metadata.events.empty()) traits.insert(kNoEvent);
  for (const RecordType type : types) {
    if (is_compressed_record(type)) traits.insert("compression");
    if (type == RecordType::compressed2 || !generator::is_from_form(type)) {
      traits.emplace(record_name(type, metadata.dialect));
    }
  }
  for (const auto& [id, section] : metadata.features()) {
    if (id == FeatureId::compressed || id == FeatureId::dir_format) continue;
    traits.insert("feature " + std::string(feature_name(id, metadata.dialect)));
  }
  for (const Event& event : metadata.events) {
    for (size_t bit = 0; bit < kSampleBits.size(); ++bit) {
      if (event.attr.samples(u64{1} << bit))
        traits.insert("field " + std::string(kSampleBits[bit].name));
    }
  }
  if (metadata.events.several()) traits.insert("several events");
  if (metadata.order == ByteOrder::big) traits.insert("big-endian");
  if (metadata.layout == Layout::pipe) traits.insert("pipe");
  if (metadata.layout == Layout::directory) traits.insert("directory");
  return traits;
}

}  // namespace

Diagnosis::Diagnosis(const generator::Files& files)
    : traits(traits_of(generator::input_of(files))) {
  const Report report = must(check(generator::input_of(files)));
  for (const Report::Entry& entry : report.entries) {
    if (generator::is_legal(entry)) continue;
    flaws.emplace(entry.finding.rule.id);
    if (essence.empty() && entry.severity == Severity::error) essence = flaws;
  }
  if (traits.contains(kNoEvent)) flaws.insert(kNoEvent);
  samples = report.samples;
  if (essence.empty()) essence = traits;
  traits.insert(flaws.begin(), flaws.end());
}

}  // namespace perfref::fuzz
