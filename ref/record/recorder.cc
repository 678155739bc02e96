#include "perfref/record/recorder.h"

#include <unistd.h>

#include "perfref/file/feature_records.h"
#include "perfref/file/staged_output.h"
#include "perfref/record/drain.h"
#include "perfref/record/host_features.h"
#include "perfref/record/signals.h"
#include "perfref/record/startup.h"
#include "perfref/record/trimmer.h"
#include "perfref/record/workload.h"

namespace perfref {
namespace {

EventDesc describe_events(const std::vector<Event>& events) {
  EventDesc description;
  for (const Event& event : events) {
    description.events.push_back({.attr = event.attr, .name = event.name, .ids = event.ids});
  }
  return description;
}

class Recorder {
 public:
  explicit Recorder(const RecordOptions& options) : options_(&options) {}

  RecordSummary run() {
    std::vector<PlannedEvent> plan = plan_events(*options_);
    open_output();
    if (options_->directory) trimmer_.emplace(staged_->main_file().parent_path());
    if (!options_->command.empty()) workload_.emplace(options_->command, to_stdout());
    signals_.emplace();
    events_.open(std::move(plan), options_->system_wide() ? EventSet::kEveryTask : workload_->pid(),
                 options_->notify);
    events_.map_rings(options_->ring_size, options_->notify);
    write_front();

    Outlet outlet(*writer_, events_.cpus().size(), options_->directory);
    Drain drain(events_, outlet, *options_);
    start();
    const int signal = wait_for_end(drain);
    events_.disable();
    Tally tally = drain.finish();
    tally.lost = std::max(tally.lost, write_losses());
    events_.close();
    finalize(tally);
    return {.samples = tally.samples,
            .lost = tally.lost,
            .bytes_in = writer_->size() - tally.stored_bytes + tally.bytes,
            .bytes_written = writer_->size(),
            .exit_status = workload_ ? workload_->stop(signal) : 0};
  }

 private:
  void open_output() {
    WriterOptions format{.compression = {options_->compression_level}};
    stream_ = open_stream(options_->output);
    if (!stream_) {
      format.layout = options_->directory ? Layout::directory : Layout::file;
      writer_.emplace(staged_.emplace(options_->output, options_->directory).output(), format);
      return;
    }
    if (isatty(stream_.get()) == 1) {
      fail(kUsageError, "a recording is not for a terminal", "Redirect it, or give -o FILE.");
    }
    if (options_->directory) {
      fail(kUsageError, "a directory cannot go to a pipe or device",
           "Drop --threads, or give -o DIR.");
    }
    format.layout = Layout::pipe;
    const std::string name = to_stdout() ? "standard output" : printable(options_->output.native());
    writer_.emplace([this, name](auto&) { return pipe_sink(std::move(stream_), name); }, format);
  }

  [[nodiscard]] bool is_pipe() const { return !staged_; }
  [[nodiscard]] bool to_stdout() const {
    return options_->output == "-" || options_->output == "/dev/stdout";
  }

  void set_feature(Feature feature) {
    if (const auto* cpus = std::get_if<NrCpus>(&feature.body)) {
      context_.cpus_available = cpus->available;
    }
    const FeatureId id = feature.id;
    Buffer section = must(encode_feature(std::move(feature), context_));
    if (!is_pipe() || fits_in_record(section)) must(writer_->set_feature(id, std::move(section)));
  }

  // Everything that comes before the first sample.
  void write_front() {
    for (const Event& event : events_.events()) must(writer_->add_event(event.attr, event.ids));
    for (Feature& feature : host_features()) set_feature(std::move(feature));
    const std::vector<std::string>& words = options_->command_line;
    set_feature({FeatureId::cmdline, Cmdline{{words.begin(), words.end()}}});
    set_feature({FeatureId::version, StringFeature{std::string(producer_version())}});
    set_feature({FeatureId::event_desc, describe_events(events_.events())});
    if (!is_pipe()) set_feature({FeatureId::sample_time, SampleTime()});
    must(writer_->write_through(startup_records().bytes()));
    if (!options_->directory) return;
    for (size_t ring = 0; ring < events_.cpus().size(); ++ring) must(writer_->add_part());
    must(writer_->seal());
  }

  [[nodiscard]] StartupRecords startup_records() const {
    StartupRecords records(events_.events().front());
    bool samples_kernel = false;
    bool data_mappings = false;
    for (const Event& event : events_.events()) {
      samples_kernel |= !event.attr.has(attr_flag("exclude_kernel"));
      data_mappings |= event.attr.has(attr_flag("mmap_data"));
      // In a pipe, perf takes names from these and not from EVENT_DESC.
      const EventUpdate name{EventUpdate::Kind::name, event.ids.front(), event.name};
      if (is_pipe()) records.add(RecordType::event_update, 0, name);
    }
    if (samples_kernel) records.add_kernel(options_->notify);
    if (options_->system_wide()) {
      records.add_processes(data_mappings);
    } else {
      records.add_name(workload_->pid(), workload_->pid());
    }
    records.add(RecordType::finished_init, 0, Empty());
    return records;
  }

  // A command's own events are enabled by its exec.
  void start() {
    if (options_->system_wide()) events_.enable();
    if (workload_) workload_->start();
    if (staged_) staged_->commit(StagedOutput::Earlier::keep_as_old);
  }

  // Returns the signal that the command should get, if it is still running.
  int wait_for_end(const Drain& drain) {
    while (!workload_ || !workload_->exit_status()) {
      const int signal = signals_->wait(drain.stop_descriptor());
      if (signal != SIGCHLD) return signal;
    }
    return 0;
  }

  // A LOST record needs a later record to precede, so only these cover losses at the very end.
  u64 write_losses() {
    u64 total = 0;
    for (const auto& [ring, id, lost] : events_.read_losses()) {
      const SampleId trailer{.cpu = events_.cpus()[ring], .identifier = id};
      Buffer bytes;
      must(encode_record({RecordType::lost_samples, 0, LostSamples{lost}, trailer},
                         {.event = &events_.events().front()}, bytes));
      must(writer_->write_through(bytes, options_->directory ? ring + 1 : 0));
      total += lost;
    }
    return total;
  }

  void finalize(const Tally& tally) {
    if (!is_pipe() && tally.samples != 0) {
      set_feature({FeatureId::sample_time, SampleTime{tally.first_time, tally.last_time}});
    }
    if (!is_pipe() && options_->compression_level != 0 && tally.stored_bytes != 0) {
      const u64 ratio = (tally.bytes + tally.stored_bytes / 2) / tally.stored_bytes;
      set_feature({FeatureId::compressed,
                   Compression{.level = static_cast<u32>(options_->compression_level),
                               .ratio = static_cast<u32>(ratio)}});
    }
    must(writer_->finalize());
  }

  // After a failure, these are undone from the last to the first.
  const RecordOptions* options_;
  std::optional<Signals> signals_;
  Descriptor stream_;
  std::optional<StagedOutput> staged_;
  std::optional<Trimmer> trimmer_;
  std::optional<Writer> writer_;
  Context context_;
  std::optional<Workload> workload_;
  EventSet events_;
};

}  // namespace

Result<RecordSummary> record(const RecordOptions& options) {
  return attempt([&] {
    if (options.directory && options.queued_writes != 0) {
      fail(kUsageError, "--aio and --threads exclude each other",
           "With --threads, each ring is written by its own thread already: drop --aio.");
    }
    return Recorder(options).run();
  });
}

}  // namespace perfref
