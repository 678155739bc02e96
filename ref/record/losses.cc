#include "perfref/record/losses.h"

#include "perfref/format/record.h"

namespace perfref {

Losses declare_losses(EventSet& events, const std::vector<Tally>& rings,
                      const std::function<void(size_t ring, Bytes record)>& write) {
  Losses total;
  const auto losses_by_ring = events.read_losses();
  for (size_t ring = 0; ring < rings.size(); ++ring) {
    const auto declare = [&](RecordType type, RecordBody body, const EventSet::Opened& by) {
      const Event event = make_event(events.plan().events[by.event].attr);
      const SampleId trailer{.cpu = events.cpus()[ring], .identifier = by.id};
      Buffer bytes;
      must(encode_record({type, 0, std::move(body), trailer}, {.event = &event}, bytes));
      write(ring, bytes);
    };
    u64 counted_by_events = 0;
    for (const auto& [of, records] : losses_by_ring[ring]) {
      const bool are_samples = !events.plan().events[of->event].reports_tasks;
      if (are_samples) declare(RecordType::lost_samples, LostSamples{records}, *of);
      (are_samples ? total.samples : total.others) += records;
      counted_by_events += records;
    }
    if (const u64 declared = rings[ring].lost; counted_by_events > declared) {
      const EventSet::Opened& any = events.writers_of(ring).front();
      declare(RecordType::lost, Lost{any.id, counted_by_events - declared}, any);
    } else {
      total.samples += declared - counted_by_events;
    }
  }
  return total;
}

}  // namespace perfref
