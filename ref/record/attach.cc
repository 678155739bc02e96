#include "perfref/record/attach.h"

#include <map>
#include <set>
#include <thread>

#include "perfref/file/framer.h"

namespace perfref {
namespace {

// A pass misses only the threads that are born during it, to threads that it has yet to reach.
// Passes soon get short, so few are needed even if threads never stop coming.
constexpr size_t kMostPasses = 24;
constexpr std::chrono::milliseconds kTimeToBeBorn(5);

pid_t process_of(pid_t task) {
  const auto process = parse_number(field_of(formatted("/proc/{}/status", task), "Tgid"));
  if (!process) fail(kUsageError, formatted("there is no task {}", task));
  return static_cast<pid_t>(*process);
}

auto origins_in(const EventSet& events, size_t ring) {
  std::unordered_map<u64, TwinFilter::Origin> origins;
  for (const EventSet::Opened& opened : events.writers_of(ring)) {
    origins[opened.id] = {opened.event, opened.pass};
  }
  return origins;
}

}  // namespace

std::vector<pid_t> attached_processes(const RecordOptions& options) {
  std::set<pid_t> processes;
  for (const pid_t task : options.processes) processes.insert(process_of(task));
  for (const pid_t task : options.threads) processes.insert(process_of(task));
  return {processes.begin(), processes.end()};
}

void attach(EventSet& events, const RecordOptions& options) {
  std::set<pid_t> known;
  for (bool was_quiet = false; events.passes() < kMostPasses;) {
    std::vector<pid_t> tasks = options.threads;
    for (const pid_t process : options.processes) {
      std::ranges::copy(tasks_in(formatted("/proc/{}/task", process)), std::back_inserter(tasks));
    }
    std::erase_if(tasks, [&](pid_t task) { return !known.insert(task).second; });
    if (std::exchange(was_quiet, tasks.empty()) && tasks.empty()) return;
    // A thread inherits its events a moment before it is listed.
    tasks.empty() ? std::this_thread::sleep_for(kTimeToBeBorn) : events.open(tasks);
  }
}

void add_newborn(std::vector<pid_t>& processes, const std::vector<pid_t>& earlier) {
  std::multimap<pid_t, pid_t> children;
  for (const pid_t process : tasks_in("/proc")) {
    if (!std::ranges::binary_search(earlier, process))
      children.emplace(parent_of(process), process);
  }
  for (size_t next = 0; next < processes.size(); ++next) {
    while (const auto child = children.extract(processes[next]))
      processes.push_back(child.mapped());
  }
}

pid_t parent_of(pid_t process) {
  const std::string parent = field_of(formatted("/proc/{}/status", process), "PPid");
  return static_cast<pid_t>(parse_number(parent).value_or(0));
}

TwinFilter::TwinFilter(const std::vector<Event>& events,
                       std::unordered_map<u64, Origin> origins_by_id)
    : origins_(std::move(origins_by_id)) {
  for (const Event& event : events) {
    std::vector<u64> ids = event.ids;
    std::erase_if(ids, [&](u64 id) { return !origins_.contains(id); });
    metadata_.add_event(event.attr, std::move(ids));
  }
}

TwinFilter::TwinFilter(const EventSet& events, size_t ring)
    : TwinFilter(events.events(), origins_in(events, ring)) {}

// Each pass reports an occurrence once, so to hear from one again is to hear of a new occurrence.
bool TwinFilter::is_twin(const RawRecord& raw) {
  const bool is_about_the_event = raw.type == RecordType::lost ||
                                  raw.type == RecordType::throttle ||
                                  raw.type == RecordType::unthrottle;
  const auto origin = origins_.find(metadata_.id_of(raw).value_or(0));
  const Record* record = decoder_.decode(raw);
  if (is_about_the_event || origin == origins_.end() || record == nullptr) return false;
  const auto* sample = std::get_if<Sample>(&record->body);
  const auto thread = static_cast<u32>(sample != nullptr ? sample->tid : record->sample_id.tid);
  u32& heard = heard_[u64{origin->second.event} << 32 | thread];
  const u32 pass = u32{1} << origin->second.pass;
  const bool is_new = heard == 0 || (heard & pass) != 0;
  heard = is_new ? pass : heard | pass;
  return !is_new;
}

void TwinFilter::remove_twins(Buffer& records) {
  constexpr size_t kMostThreads = 65536;  // Nearly all of them have ended by then.
  if (heard_.size() > kMostThreads) heard_.clear();
  Framer framer(metadata_, 0);
  framer.feed(records);
  size_t kept = 0;
  for (RawRecord raw; framer.next(raw) == Framer::Step::record;) {
    if (is_twin(raw)) continue;
    std::memmove(&records[kept], raw.bytes.data(), raw.bytes.size());
    kept += raw.bytes.size();
  }
  records.resize(kept);
}

}  // namespace perfref
