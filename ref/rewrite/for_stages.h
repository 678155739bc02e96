// The stages of `stages_for`, in their order.
#pragma once

#include "perfref/check/inspection.h"
#include "perfref/check/profiles.h"
#include "perfref/rewrite/stage.h"

namespace perfref {

// These two turn their dialect into perf's, and pass any other on.
std::unique_ptr<Stage> simpleperf_stage();
std::unique_ptr<Stage> hiperf_stage();

// Every record that leaves this one decodes, and has its event if it needs one.
std::unique_ptr<Stage> record_fitting_stage(const Profile& reader);
std::unique_ptr<Stage> callchain_joining_stage();
std::unique_ptr<Stage> event_fitting_stage(const Profile& reader);
std::unique_ptr<Stage> feature_fitting_stage(const Profile& reader);

// How many more words the record has room for.
inline size_t spare_words(const RawRecord& record) {
  return (RecordHeader::kLargestRecord - round_up(record.bytes.size(), 8)) / sizeof(u64);
}

}  // namespace perfref
