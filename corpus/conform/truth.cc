#include "corpus/conform/truth.h"

#include <unistd.h>

#include <format>
#include <set>

#include "corpus/conform/adapter.h"
#include "corpus/conform/words.h"
#include "corpus/conform/workload/workload.h"
#include "corpus/harness/files.h"
#include "perfref/file/census.h"
#include "perfref/file/reader.h"
#include "perfref/format/record_decoder.h"

namespace perfref::conform {
namespace {

using workload::Note;

const auto kPage = static_cast<u64>(getpagesize());
constexpr u64 kCodeSize = 256;
constexpr u64 kMostOtherRecords = 5000;  // Starting the workload causes a few hundred.

std::vector<Note> read_notes(const Path& path) {
  const std::string bytes = exists(path) ? harness::read_file(path) : "";
  std::vector<Note> notes(bytes.size() / sizeof(Note));
  std::copy_n(bytes.begin(), notes.size() * sizeof(Note), reinterpret_cast<char*>(notes.data()));
  return notes;
}

class Audit {
 public:
  Audit(const Scenario& scenario, std::vector<Note> notes, Faults& faults)
      : scenario_(scenario),
        flags_(words_of(scenario.flags)),
        notes_(std::move(notes)),
        faults_(faults) {}

  u64 run(const Path& recording) {
    Reader reader = must(Reader::open(recording));
    RecordDecoder decoder(reader.metadata());
    Census census(reader.metadata());
    while (const RawRecord* raw = reader.next()) {
      census.count(*raw);
      if (const Record* record = decoder.decode(*raw))
        take(*record, reader.metadata().context(*raw));
    }
    const Container& container = reader.container();
    if (reader.metadata().layout != Layout::pipe && container.header.data.size == 0) {
      fault("header", "it declares no data, so the recording is empty to a reader that trusts it");
    }
    check_counts(census.lost());
    if (!scenario_.may_overflow && !notes_.empty()) {
      check_mappings();
      check_tasks();
    }
    return census.samples();
  }

 private:
  struct Mapping {
    u64 addr, len, pgoff;
    std::string filename;
  };

  void fault(const char* kind, const std::string& text) {
    faults_.try_emplace(kind, std::format("{}: {}", kind, text));
  }

  void take(const Record& record, const Context& context) {
    const auto* sample = std::get_if<Sample>(&record.body);
    const auto* mmap2 = std::get_if<Mmap2>(&record.body);
    if (sample != nullptr && sample->addr - workload::kArena < workload::kArenaRoom) {
      take_sample(*sample, record.misc, context);
    } else if (const Mmap* map = mmap2 != nullptr ? &mmap2->map : std::get_if<Mmap>(&record.body)) {
      mappings_.push_back({map->addr, map->len, map->pgoff, std::string(map->filename.value)});
    } else if (const auto* change = std::get_if<TaskChange>(&record.body)) {
      task_records_.emplace(record.type, change->pid, change->tid);
    } else if (const auto* comm = std::get_if<Comm>(&record.body)) {
      if (comm->comm.value == workload::kChildName) {
        task_records_.emplace(record.type, comm->task.pid, comm->task.tid);
      }
    }
  }

  void take_sample(const Sample& sample, u16 misc, const Context& context) {
    const u64 page = (sample.addr - workload::kArena) / kPage;
    times_[context.event->index].emplace(page, sample.time);
    if (scenario_.mode == "store") return;
    const auto note = std::ranges::find_if(
        notes_, [&](const Note& touch) { return page - touch.first_page < touch.pages; });
    const auto wrong = [&](const char* kind, const std::string& text) {
      fault(kind, std::format("the sample of page {} {}", page, text));
    };
    if (note == notes_.end() || sample.addr % kPage != 0) {
      return wrong("addresses", std::format("is at {:#x}, which nothing touched", sample.addr));
    }
    if (sample.pid != note->pid || sample.tid != note->tid) {
      wrong("tasks", std::format("names {}/{}, and {}/{} touched it", sample.pid, sample.tid,
                                 note->pid, note->tid));
    }
    if (sample.ip - note->code >= kCodeSize || (misc & misc::kCpuModeMask) != misc::kUser) {
      wrong("code", std::format("has ip {:#x} and misc {}, and user code at {:#x} touched it",
                                sample.ip, misc, note->code));
    }
    const Attr& attr = context.event->attr;
    if (attr.samples(sample_bit("CPU")) ? note->cpu >= 0 && sample.cpu != note->cpu
                                        : holds(flags_, "--sample-cpu")) {
      wrong("cpus", std::format("does not name CPU {}", note->cpu));
    }
    if (holds(flags_, "-g") && !has_frame(sample, note->caller)) {
      wrong("callchains", std::format("lacks the caller at {:#x}", note->caller));
    }
    if (holds(flags_, "--call-graph") &&
        !has_stamp(sample, workload::kStamp + page, context.order)) {
      wrong("stacks", "lacks the word that was on the stack");
    }
  }

  static bool has_frame(const Sample& sample, u64 address) {
    for (size_t i = 0; i < sample.callchain.size(); ++i) {
      if (sample.callchain[i] == address) return true;
    }
    return false;
  }

  static bool has_stamp(const Sample& sample, u64 stamp, ByteOrder order) {
    const Bytes stack = at_most(sample.stack_user.data, sample.stack_user.dyn_size);
    for (size_t at = 0; at + sizeof stamp <= stack.size(); ++at) {
      if (load<u64>(&stack[at], order) == stamp) return true;
    }
    return false;
  }

  void check_counts(u64 declared_lost) {
    // A ring that the workload outran may hold nothing but the start of the program.
    const bool may_be_empty =
        scenario_.may_overflow && (declared_lost != 0 || !scenario_.is_cut_short());
    if (times_.size() != scenario_.events && !(times_.empty() && may_be_empty)) {
      return fault("events", std::format("{} sampled the workload's pages, and {} should have",
                                         counted(times_.size(), "event"), scenario_.events));
    }
    if (declared_lost > scenario_.amount * scenario_.events + kMostOtherRecords) {
      fault("losses",
            std::format("{} are declared lost, which is more than there were", declared_lost));
    }
    if (times_.empty()) times_[0];
    for (const auto& [event, times] : times_) {
      u64 expected = scenario_.samples != 0 ? scenario_.samples : scenario_.amount;
      if (scenario_.is_cut_short()) expected = times.empty() ? 0 : times.rbegin()->first + 1;
      const u64 excused = scenario_.may_overflow ? declared_lost : 0;
      if (times.size() > expected || saturating_add(times.size(), excused) < expected) {
        fault("counts",
              std::format("{} of the workload's {} samples are there, and {} are declared lost",
                          times.size(), expected, declared_lost));
      }
      if (scenario_.mode != "store") check_times(times);
    }
  }

  // A task touches each of its pages once, in ascending order.
  void check_times(const std::multimap<u64, u64>& times) {
    for (const Note& note : notes_) {
      const auto end = times.lower_bound(note.first_page + note.pages);
      std::pair<u64, u64> last = {UINT64_MAX, 1};
      for (auto next = times.lower_bound(note.first_page); next != end; last = *next++) {
        if (next->first == last.first) {
          fault("repeats", std::format("page {} has two samples", next->first));
        } else if (next->second < last.second) {
          fault("times",
                std::format("page {} has time {}, which is too early", next->first, next->second));
        }
      }
    }
  }

  void check_mappings() {
    const std::string program = bundled("perfref-workload");
    const auto require = [&](u64 address, const auto& is_right) {
      if (std::ranges::any_of(mappings_, [&](const Mapping& map) {
            return address - map.addr < map.len && map.filename == program && is_right(map);
          })) {
        return;
      }
      fault("mappings", std::format("none says rightly that {:#x} is in {}", address, program));
    };
    require(notes_[0].code, [](const Mapping&) { return true; });
    for (u64 page = 0; scenario_.mode == "mappings" && page < scenario_.amount; ++page) {
      require(workload::kMappings + page * workload::kMappingStride,
              [&](const Mapping& map) { return map.len == kPage && map.pgoff == page * kPage; });
    }
  }

  // These two modes wait for each task, so the recorder cannot miss its end.
  void check_tasks() {
    if (scenario_.mode != "threads" && scenario_.mode != "children") return;
    for (const Note& note : notes_) {
      for (const RecordType type : {RecordType::fork, RecordType::comm, RecordType::exit}) {
        if (type == RecordType::comm && scenario_.mode == "threads") continue;
        if (task_records_.contains({type, note.pid, note.tid})) continue;
        fault("task records", std::format("{}/{} lacks its {}", note.pid, note.tid,
                                          record_name(type, Dialect::perf)));
      }
    }
  }

  const Scenario& scenario_;
  Lines flags_;
  std::vector<Note> notes_;
  Faults& faults_;
  std::map<size_t, std::multimap<u64, u64>> times_;  // By event, and then by page.
  std::vector<Mapping> mappings_;
  std::set<std::tuple<RecordType, i64, i64>> task_records_;
};

}  // namespace

u64 hold_against_truth(const Path& recording, const Path& notes, const Scenario& scenario,
                       Faults& faults) {
  return Audit(scenario, read_notes(notes), faults).run(recording);
}

}  // namespace perfref::conform
