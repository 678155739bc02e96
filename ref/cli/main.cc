// The command line of `perfref`.
#include <CLI/CLI.hpp>

#include "perfref/cli/commands.h"
#include "perfref/cli/terminal.h"
#include "perfref/file/writer.h"

namespace perfref::cli {
namespace {

constexpr const char* kRecordingHelp = "A recording: a file, a directory, or - for standard input";

// Adds a command, and returns it with the options that parsing will fill.
template <class Options>
std::pair<CLI::App*, Options*> add(CLI::App& app, Action& action, const char* name,
                                   const char* summary, int (*run)(const Options&)) {
  auto options = std::make_shared<Options>();
  CLI::App* command = app.add_subcommand(name, summary);
  command->callback([&action, options, run] { action = [=] { return run(*options); }; });
  return {command, options.get()};
}

void add_stats_command(CLI::App& app, Action& action) {
  auto [command, options] =
      add(app, action, "stats", "Show a recording's header, events and counts", run_stats);
  command->add_option("FILE", options->file, kRecordingHelp)->required();
  command->add_flag("--json", options->json, "Print JSON");
}

void add_check_command(CLI::App& app, Action& action) {
  auto [command, options] = add(app, action, "check", "Validate recordings", run_check);
  command->add_option("FILE", options->files, kRecordingHelp)->required();
  command->add_flag("--json", options->json, "Print JSON");
  command->add_option("--junit", options->junit, "Also write JUnit XML to this file");
  command->add_flag("--strict", options->strict, "Fail on warnings too");
  command->add_option("--allow", options->allow, "Ignore this rule; may be repeated")
      ->delimiter(',')
      ->allow_extra_args(false);
  command
      ->add_option("--reader", options->readers,
                   "Fail on what perf-6.1, perf-6.12 or perf-7.3 cannot read; may be repeated")
      ->delimiter(',')
      ->allow_extra_args(false);
}

void add_explain_command(CLI::App& app, Action& action) {
  auto [command, options] = add(app, action, "explain", "List or explain rules", run_explain);
  command->add_option("RULE", options->rule, "The id of a rule, such as sample.overrun");
  command->add_flag("--markdown", options->markdown, "Print all rules as a page of the manual");
}

void add_dump_command(CLI::App& app, Action& action) {
  auto [command, options] = add(app, action, "dump", "Print a recording as JSON Lines", run_dump);
  command->add_option("FILE", options->file, kRecordingHelp)->required();
  command->add_option("--type", options->types, "Only records of these types, such as SAMPLE,MMAP2")
      ->delimiter(',')
      ->allow_extra_args(false);
  command->add_option("--records", options->records, "Only records FIRST..LAST, counted from 0");
  command->add_option(
      "--time", options->time,
      "Leave out records timed outside FIRST..LAST, in ns or in seconds such as 12.5");
  command->add_flag("--time-order", options->time_order, "Sort the records by time");
  command->add_flag("--offsets", options->offsets, "Give each record's number and offset");
}

void add_assemble_command(CLI::App& app, Action& action) {
  auto [command, options] =
      add(app, action, "assemble", "Make a recording from JSON Lines", run_assemble);
  command->add_option("FILE", options->file, "The text, or - for standard input")->required();
  command->add_option("-o,--output", options->output, "The recording, or - for standard output")
      ->required();
}

void add_diff_command(CLI::App& app, Action& action) {
  auto [command, options] = add(app, action, "diff", "Compare what two recordings mean", run_diff);
  command->add_option("A", options->first, kRecordingHelp)->required();
  command->add_option("B", options->second, "Another")->required();
  command->add_flag("--time-order", options->time_order, "Compare the records in time order");
}

void add_word(CLI::App& command, const char* name, std::string& word,
              const std::vector<std::string>& choices, const char* help) {
  command.add_option(name, word, help)->check(CLI::IsMember(choices));
}

// What the two commands that rewrite have in common.
void add_rewriting_options(CLI::App& command, auto& options) {
  command.add_option("FILE", options.file, kRecordingHelp)->required();
  command.add_option("-o,--output", options.output, "The new recording, or - for standard output")
      ->required();
  add_word(command, "--layout", options.layout, {"file", "pipe", "dir"}, "The output's layout");
  command.add_flag("--json", options.json, "Say what was done as JSON");
}

void add_convert_command(CLI::App& app, Action& action) {
  auto [command, options] =
      add(app, action, "convert", "Rewrite a recording in another form, cut down or redacted",
          run_convert);
  add_rewriting_options(*command, *options);
  add_word(*command, "--compress", options->compress, {"none", "zstd"}, "The output's compression");
  command->add_option("--level", options->level, "Compress at this zstd level")
      ->check(CLI::Range(1, CompressionOptions::kMaxLevel));
  command
      ->add_option("--compressed-type", options->compressed_type, "Compress into this record type")
      ->check(CLI::IsMember({81, 83}));
  add_word(*command, "--endian", options->endian, {"little", "big"}, "The output's byte order");
  add_word(*command, "--attrs", options->attrs, {"before", "after"},
           "Where the attr table goes: before the data, or after it");
  command->add_option("--for", options->reader,
                      "Make it readable by perf-6.1, perf-6.12 or perf-7.3");
  command->add_option("--time", options->time,
                      "Keep the samples timed FIRST..LAST, in ns or in seconds such as 12.5");
  command->add_option("--event", options->events, "Keep the samples of these events")
      ->allow_extra_args(false);
  command->add_option("--cpu", options->cpus, "Keep the samples of these CPUs, such as 0,2-5")
      ->delimiter(',')
      ->allow_extra_args(false);
  command->add_option("--pid", options->pids, "Keep the samples of these processes")
      ->delimiter(',')
      ->allow_extra_args(false);
  command->add_flag("--redact", options->redact, "Take out names, paths and memory contents");
  command->add_flag("-f,--force", options->force, "Go on where samples would be lost or misread");
}

void add_repair_command(CLI::App& app, Action& action) {
  auto [command, options] =
      add(app, action, "repair", "Recover the whole records of a damaged recording", run_repair);
  add_rewriting_options(*command, *options);
}

int run(int argc, char** argv) {
  CLI::App app("Records, validates and takes apart Linux perf.data files", "perfref");
  app.set_version_flag("--version", std::string(producer_version()));
  app.require_subcommand(0, 1);
  Action action;
  app.add_subcommand("record", "Record a command, with perf's flags");
  add_stats_command(app, action);
  add_check_command(app, action);
  add_explain_command(app, action);
  add_dump_command(app, action);
  add_assemble_command(app, action);
  add_diff_command(app, action);
  add_convert_command(app, action);
  add_repair_command(app, action);
  try {
    if (argc > 1 && std::string_view(argv[1]) == "record") {
      action = [=] { return run_record(argc, argv); };
    } else {
      app.parse(argc, argv);
    }
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    return complain({.rule = kUsageError,
                     .message = printable(error.what()),
                     .cause = "Run with --help for more information."});
  }
  if (!action) {
    return complain({.rule = kUsageError, .message = "which command?", .cause = app.help()});
  }
  const Result<int> status = attempt(action);
  return status ? *status : complain(status.error());
}

}  // namespace
}  // namespace perfref::cli

int main(int argc, char** argv) {
  try {
    return perfref::cli::run(argc, argv);
  } catch (const std::exception& error) {
    return perfref::cli::complain({.rule = perfref::kSystemError, .message = error.what()});
  }
}
