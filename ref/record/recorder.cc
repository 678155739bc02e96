#include "perfref/record/recorder.h"

#include <unistd.h>

#include "perfref/file/feature_records.h"
#include "perfref/file/staged_output.h"
#include "perfref/record/attach.h"
#include "perfref/record/drain.h"
#include "perfref/record/event_features.h"
#include "perfref/record/host_features.h"
#include "perfref/record/losses.h"
#include "perfref/record/signals.h"
#include "perfref/record/startup.h"
#include "perfref/record/trimmer.h"
#include "perfref/record/workload.h"

namespace perfref {
namespace {

class Recorder {
 public:
  explicit Recorder(const RecordOptions& options) : options_(&options) {}

  RecordSummary run() {
    EventPlan plan = plan_events(*options_, sources_, online_);
    running_ = attached_processes(*options_);
    open_output();
    if (options_->directory) trimmer_.emplace(staged_->present_path());
    if (!options_->command.empty()) workload_.emplace(options_->command, to_stdout());
    signals_.emplace();
    open_events(std::move(plan));
    write_front();

    Outlet outlet(*writer_, events_->cpus().size(), options_->directory);
    Drain drain(*events_, outlet, *options_);
    start();
    const int signal = wait_for_end(drain);
    events_->disable();
    const std::vector<Tally> rings = drain.finish();
    Tally total;
    for (const Tally& ring : rings) total.add(ring);
    const Losses lost = declare_losses(*events_, rings, [&](size_t ring, Bytes record) {
      must(writer_->write_through(record, options_->directory ? ring + 1 : 0));
    });
    events_->close();
    finalize(total);
    report_gaps(total, lost);
    return {.samples = total.samples,
            .lost = lost.samples,
            .bytes_in = writer_->size() - total.stored_bytes + total.bytes,
            .bytes_written = writer_->size(),
            .exit_status = stop_command(signal)};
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

  void open_events(EventPlan plan) {
    events_.emplace(std::move(plan), options_->notify);
    if (options_->attaches()) {
      const std::vector<pid_t> earlier = tasks_in("/proc");
      attach(*events_, *options_);
      events_->map_rings(options_->ring_size);
      return add_newborn(running_, earlier);
    }
    events_->open({options_->system_wide() ? EventSet::kEveryTask : workload_->pid()});
    events_->map_rings(options_->ring_size);
    if (!options_->system_wide()) return;
    discard_early_records();
    running_ = tasks_in("/proc");
  }

  // The rings came into use one by one, so they may hold half of an exec. A reader would let that
  // override the whole truth, which /proc is about to tell.
  void discard_early_records() {
    Buffer early;
    for (size_t ring = 0; ring < events_->cpus().size(); ++ring) events_->ring(ring).take(early);
  }

  void set_feature(Feature feature) {
    if (const auto* cpus = std::get_if<NrCpus>(&feature.body)) {
      context_.cpus_available = cpus->available;
    }
    const FeatureId id = feature.id;
    Buffer section = must(encode_feature(std::move(feature), context_));
    if (is_pipe() && id != FeatureId::tracing_data && !fits_in_record(section)) return;
    must(writer_->set_feature(id, std::move(section)));
  }

  // Everything that comes before the first sample.
  void write_front() {
    for (const Event& event : events_->events()) must(writer_->add_event(event.attr, event.ids));
    for (Feature& feature : host_features(sources_)) set_feature(std::move(feature));
    const std::vector<std::string>& words = options_->command_line;
    set_feature({FeatureId::cmdline, Cmdline{{words.begin(), words.end()}}});
    set_feature({FeatureId::version, StringFeature{std::string(producer_version())}});
    for (Feature& feature : event_features(*events_, *options_, sources_.tracefs)) {
      set_feature(std::move(feature));
    }
    if (!is_pipe()) set_feature({FeatureId::sample_time, SampleTime()});
    must(writer_->write_through(startup_records().bytes()));
    if (!options_->directory) return;
    for (size_t ring = 0; ring < events_->cpus().size(); ++ring) must(writer_->add_part());
    must(writer_->seal());
  }

  [[nodiscard]] StartupRecords startup_records() const {
    StartupRecords records(events_->events().front());
    bool samples_kernel = false;
    bool data_mappings = false;
    for (const Event& event : events_->events()) {
      samples_kernel |= !event.attr.has(attr_flag("exclude_kernel"));
      data_mappings |= event.attr.has(attr_flag("mmap_data"));
      // In a pipe, perf takes names from these and not from EVENT_DESC.
      const EventUpdate name{EventUpdate::Kind::name, event.ids.front(), event.name};
      if (is_pipe()) records.add(RecordType::event_update, 0, name);
    }
    if (samples_kernel) records.add_kernel(options_->notify);
    if (options_->samples_command()) records.add_name(workload_->pid(), workload_->pid());
    for (const pid_t process : running_) records.add_process(process, data_mappings);
    records.add(RecordType::finished_init, 0, Empty());
    return records;
  }

  // A command's own events are enabled by its exec. A thread that is born during the first
  // enabling can inherit the state from before it.
  void start() {
    if (!options_->samples_command()) events_->enable();
    if (options_->attaches()) events_->enable();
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

  // Beside attached tasks, a command only says how long to record, and is stopped if they end.
  int stop_command(int signal) {
    if (!workload_) return 0;
    const bool outlasts_tasks = signal == 0 && !workload_->exit_status();
    const int status = workload_->stop(outlasts_tasks ? SIGTERM : signal);
    return outlasts_tasks ? 0 : status;
  }

  void report_gaps(const Tally& total, const Losses& lost) const {
    if (lost.others != 0) {
      options_->notify("lost " + counted(lost.others, "record") + " of tasks and mappings");
    }
    if (total.throttlings != 0) {
      options_->notify("the kernel paused sampling " + counted(total.throttlings, "time") +
                       ", to stay below kernel.perf_event_max_sample_rate");
    }
    if (online_cpus() != online_) {
      options_->notify("CPUs came or went, and only those that stayed online were sampled");
    }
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
  EventSources sources_;
  CpuList online_ = online_cpus();
  std::vector<pid_t> running_;  // The processes that may be sampled, and have started already.
  std::optional<Signals> signals_;
  Descriptor stream_;
  std::optional<StagedOutput> staged_;
  std::optional<Trimmer> trimmer_;
  std::optional<Writer> writer_;
  Context context_;
  std::optional<Workload> workload_;
  std::optional<EventSet> events_;
};

}  // namespace

Result<RecordSummary> record(const RecordOptions& options) {
  return attempt([&] { return Recorder(options).run(); });
}

}  // namespace perfref
