// The command line of `perfref-conform`.
#include "corpus/conform/runner.h"
#include "corpus/harness/program.h"
#include "corpus/harness/workers.h"

namespace perfref::conform {
namespace {

void add_list(CLI::App& command, const char* flag, Lines& list, const char* type,
              const char* help) {
  command.add_option(flag, list, help)->delimiter(',')->allow_extra_args(false)->type_name(type);
}

void add_selection(CLI::App& command, Selection& selection) {
  add_list(command, "--only", selection.only, "IDS",
           "Only these ids, topics or globs, separated by commas");
  add_list(command, "--skip", selection.skip, "IDS", "Not these");
  command.add_flag("--large", selection.large, "Also the vectors of several GiB");
  command.add_option("--shard", selection.shard, "Only the Kth of every N")->type_name("K/N");
}

void add_adapter(CLI::App& command, AdapterOptions& options, const char* command_help) {
  command.add_option("COMMAND", options.command, command_help)->type_name("");
  CLI::Option* adapter =
      command
          .add_option(
              "--adapter", options.adapter,
              "In place of COMMAND: a path, or perfref, perf, perfparser, quipper or samply")
          ->type_name("ADAPTER");
  command.add_option("--program", options.program, "The program that the adapter runs")
      ->type_name("PATH")
      ->needs(adapter);
  command.add_option("--name", options.name, "What reports call the implementation");
  add_list(command, "--lacks", options.lacks, "NAMES",
           "Capabilities whose cases count as unsupported");
  command.add_option("--timeout", options.seconds, "Seconds for each case")
      ->capture_default_str()
      ->check(CLI::Range(0.01, 86400.0));
  command.add_option("--memory", options.mebibytes, "MiB for each case")
      ->capture_default_str()
      ->check(CLI::Range(1, 1 << 24));
}

void add_suite(CLI::App& app, int& status, const char* invoked_as, const char* suite,
               const char* summary, const char* command_help) {
  const auto options = std::make_shared<SuiteOptions>(
      SuiteOptions{.invoked_as = invoked_as, .suite = suite, .jobs = harness::usable_cpus()});
  CLI::App& command = *app.add_subcommand(suite, summary);
  command.callback([options, &status] { status = run_suite(*options); });
  add_adapter(command, options->adapter, command_help);
  add_selection(command, options->selection);
  const auto add_path = [&](const char* flag, std::string& path, const char* help) {
    return command.add_option(flag, path, help)->type_name("PATH");
  };
  command.add_flag("--list", options->list, "List the cases, and run none");
  command.add_option("-j,--jobs", options->jobs, "Cases to run at once")
      ->capture_default_str()
      ->check(CLI::Range(1, 1024));
  command.add_flag("-v,--verbose", options->verbose, "Show every case, and not only new failures");
  add_path("--keep", options->keep, "Keep the files in this folder, and show the commands");
  CLI::Option* baseline = add_path("--baseline", options->baseline, "The known failures");
  command.add_flag("--update-baseline", options->update_baseline, "Make it agree with this run")
      ->needs(baseline);
  add_path("--json", options->json, "Also write JSON");
  add_path("--junit", options->junit, "Also write JUnit XML");
  add_path("--html", options->html, "Also write a web page");
}

void add_vectors(CLI::App& app, int& status) {
  const auto selection = std::make_shared<Selection>();
  const auto folder = std::make_shared<std::string>();
  CLI::App& command = *app.add_subcommand("vectors", "Write the vectors as files, with a manifest");
  command.add_option("-o,--output", *folder, "The folder")->type_name("DIR")->required();
  add_selection(command, *selection);
  command.callback([=, &status] { status = write_vectors(*selection, *folder); });
}

void add_matrix(CLI::App& app, int& status) {
  const auto files = std::make_shared<Lines>();
  const auto html = std::make_shared<std::string>();
  CLI::App& command = *app.add_subcommand("matrix", "Put the results of several runs side by side");
  command.add_option("RESULTS", *files, "Files that --json wrote")->type_name("")->required();
  command.add_option("--html", *html, "Also write a web page")->type_name("PATH");
  command.callback([=, &status] { status = write_matrix(*files, *html); });
}

}  // namespace
}  // namespace perfref::conform

int main(int argc, char** argv) {
  using namespace perfref::conform;
  return perfref::harness::run_program(
      "perfref-conform", "Tests any reader, writer or recorder of Linux perf.data files", argc,
      argv, [&](CLI::App& app, int& status) {
        add_suite(
            app, status, argv[0], "reader", "Give a reader each vector, and compare what it finds",
            "After --: prints the count of samples in the file {}, or its records as JSON Lines");
        add_suite(app, status, argv[0], "writer", "Give a writer JSON Lines, and judge its files",
                  "After --: reads JSON Lines from standard input, and writes the file {}");
        add_suite(app, status, argv[0], "recorder",
                  "Have a recorder record workloads whose events are known",
                  "After --: takes the flags of perf record");
        add_vectors(app, status);
        add_matrix(app, status);
      });
}
