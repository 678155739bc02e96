#include "perfref/check/agreement.h"

namespace perfref {

std::optional<Finding> disagreement(const Metadata& metadata, const Event& event,
                                    bool has_samples) {
  const Event& first = *metadata.events.first();
  // Counts from perf stat carry their own ids, and its files have neither samples nor trailers.
  const bool needs_ids = has_samples || first.in_trailer.id || !metadata.has(FeatureId::stat);
  if (event.index == 0 || !needs_ids) return std::nullopt;
  if (event.attr.has(attr_flag("sample_id_all")) != first.attr.has(attr_flag("sample_id_all"))) {
    return Finding{.rule = "attr.sample-id-all"_rule,
                   .message = "sample_id_all differs from that of attr 0",
                   .field = "flags"};
  }
  if (event.in_sample.id != first.in_sample.id || event.in_trailer.id != first.in_trailer.id) {
    return Finding{.rule = "attr.id-position"_rule,
                   .message = "the id is not where attr 0 has it",
                   .field = "sample_type"};
  }
  if (event.in_sample.id) return std::nullopt;
  return Finding{.rule = has_samples ? "attr.no-id"_rule : "reader.no-id"_rule,
                 .message = "this event's samples cannot be told from attr 0's",
                 .field = "sample_type"};
}

}  // namespace perfref
