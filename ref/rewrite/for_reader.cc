#include "perfref/rewrite/for_reader.h"

#include "perfref/rewrite/for_stages.h"

namespace perfref {

Stages stages_for(const Profile& reader) {
  Stages stages;
  stages.push_back(simpleperf_stage());
  stages.push_back(hiperf_stage());
  stages.push_back(record_fitting_stage(reader));
  if (!reader.reads("reader.newer-record"_rule)) stages.push_back(callchain_joining_stage());
  stages.push_back(event_fitting_stage(reader));
  stages.push_back(feature_fitting_stage(reader));
  return stages;
}

std::optional<ByteOrder> order_for(const Profile& reader, Layout layout, ByteOrder present,
                                   std::optional<ByteOrder> asked, Ledger& ledger) {
  if (layout == Layout::pipe && asked == ByteOrder::big) {
    fail(kUsageError, "perf trips on the features or the raw data of a big-endian pipe",
         "Give --layout file, or leave --endian out.");
  }
  const bool takes_big =
      layout != Layout::pipe &&
      reader.reads("reader.big-endian"_rule, static_cast<u64>(RecordType::ksymbol));
  if (asked || present == ByteOrder::little || takes_big) return asked;
  ledger.note(Effect::changed, "the byte order, to little-endian");
  return ByteOrder::little;
}

void audit(const Report& of_output, const Profile& reader, Ledger& ledger) {
  const Forecast result = forecast(of_output, reader);
  if (result.reaction == Reaction::reads) return;
  const Finding& worst = result.obstacles.front().finding;
  ledger.note(
      Effect::harmed,
      formatted("{} still {} the result: {} (`perfref explain {}` has a remedy)", reader.title(),
                reaction_verb(result.reaction), worst.message, worst.rule.id));
}

}  // namespace perfref
