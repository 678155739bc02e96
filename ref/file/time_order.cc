#include "perfref/file/time_order.h"

namespace perfref {

// A directory's files are read in turn, so a marker in one promises nothing about the next.
TimeOrder::TimeOrder(Reader& reader, Options options)
    : reader_(&reader),
      trust_rounds_(options.trust_rounds && reader.metadata().layout != Layout::directory),
      sorter_(options.memory) {}

const RawRecord* TimeOrder::next() {
  try {
    return status_ ? advance() : nullptr;
  } catch (...) {
    status_ = attempt([] { throw; });
    return nullptr;
  }
}

const RawRecord* TimeOrder::advance() {
  const Metadata& metadata = reader_->metadata();
  while (true) {
    if (releasing_) {
      if (const RawRecord* record = sorter_.take()) return record;
      if (ended_) return nullptr;
      releasing_ = false;
    }
    const RawRecord* record = reader_->next();
    if (record == nullptr) {
      sorter_.release(UINT64_MAX);
      releasing_ = ended_ = true;
      continue;
    }
    if (record->type == RecordType::finished_round && trust_rounds_) {
      rounds_.finish_round();
      sorter_.release(rounds_.horizon());
      releasing_ = true;
    }
    const std::optional<u64> time = metadata.time_of(*record);
    if (!time) return record;
    rounds_.saw(*time);
    sorter_.add(*time, *record);
  }
}

}  // namespace perfref
