// The command line of `perfref-fuzz`.
#include <charconv>
#include <print>

#include "corpus/harness/program.h"
#include "corpus/harness/workers.h"
#include "fuzz/campaign/engines.h"
#include "fuzz/campaign/tracer.h"
#include "fuzz/cli/commands.h"

namespace perfref::fuzz {
namespace {

constexpr const char* kCommandHelp =
    "After --, COMMAND is a program and its arguments, and never goes through a shell.\n"
    "{} stands for the file. Without it, the file is standard input.";

using Units = std::map<std::string, double>;

// CLI11 would take a negative number, or one that is too large, for another.
CLI::Option* add_number(CLI::App& app, const std::string& name, auto& number,
                        const std::string& help) {
  const auto parse = [&number, name](const std::string& text) {
    u64 value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size()) {
      fail(kUsageError, name + " takes a whole number from 0 to 2^64 - 1, and not " + quote(text));
    }
    number = value;
  };
  return app.add_option_function<std::string>(name, parse, help)->type_name("N");
}

void add_amount(CLI::App& app, const std::string& name, const Units& units,
                const std::string& unit_name, const std::function<void(double)>& set,
                const std::string& help) {
  app.add_option_function<double>(name, set, help)
      ->transform(CLI::AsNumberWithUnit(units).description({}))
      ->check(CLI::Range(1e-3, 1e9).description({}))
      ->type_name(unit_name);
}

void add_time(CLI::App& app, const std::string& name, Seconds& time, const std::string& help) {
  const Units units{{"ms", 1e-3}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86400}};
  add_amount(app, name, units, "TIME", [&time](double seconds) { time = Seconds(seconds); }, help);
}

void add_caps(CLI::App& app, harness::Caps& caps) {
  add_time(app, "--timeout", caps.time, "A longer run on one input is a hang (10s)");
  const Units units{{"m", 1}, {"mb", 1}, {"mib", 1}, {"g", 1024}, {"gb", 1024}, {"gib", 1024}};
  add_amount(
      app, "--memory", units, "SIZE",
      [&caps](double mib) { caps.memory = static_cast<u64>(mib * kMiB); },
      "More resident memory is runaway, in MiB or such as 4G (2G)");
}

void add_campaign(CLI::App& app, CampaignOptions& options) {
  options.jobs = harness::usable_cpus();
  add_time(app, "-t,--time", options.time, "How long to fuzz, such as 90s, 10m or 8h (1m)");
  app.add_option_function<std::string>(
         "-o,--output", [&options](const std::string& path) { options.folder = path; },
         "The folder for finds and the report. A campaign there is resumed (perfref-fuzz.out)")
      ->take_last()
      ->type_name("DIR");
  app.add_option("-j,--jobs", options.jobs, "Programs to run at once (one for each CPU)")
      ->check(CLI::Range(1, 4096));
  add_time(app, "--reduce-time", options.reduce_time,
           "The most to spend on shrinking one find (30s)");
  add_number(app, "--seed", options.seed, "With -j 1, the same number gives the same inputs");
}

void add_pattern(CLI::App& app, const std::string& name, Pattern& pattern,
                 const std::string& help) {
  app.add_option_function<std::string>(
         name, [&pattern](const std::string& text) { pattern = compile_pattern(text); }, help)
      ->type_name("REGEX");
}

void add_subject(CLI::App& app, SubjectOptions& options) {
  add_caps(app, options.launch.caps);
  add_pattern(app, "--count", options.count,
              "Its group finds the sample count in the output. By default, output that is one "
              "number is the count");
  app.add_flag_callback(
         "--no-count", [&options] { options.counts = false; }, "The output is no sample count")
      ->excludes("--count");
  app.footer(kCommandHelp);
}

class Program {
 public:
  explicit Program(harness::Args command) : command_(std::move(command)) {}

  void declare(CLI::App& app, int& status) {
    declare_generate(*app.add_subcommand("generate", "Write a random valid recording"));
    declare_run(*app.add_subcommand("run", "Fuzz any parser: run [OPTIONS] -- COMMAND {}"), status);
    declare_reduce(*app.add_subcommand(
        "reduce",
        "Shrink a file while a parser fails on it in the same way: reduce FILE -- COMMAND {}"));
    declare_campaign(
        *app.add_subcommand("campaign", "Share time and cores among libFuzzer programs"), status);
    app.add_subcommand(kTraceCommand)
        ->group("")
        ->add_option_function<double>("PATIENCE", [this](double seconds) {
          std::print("{}", fault_site(command(), Seconds(seconds)));
        });
  }

 private:
  [[nodiscard]] const harness::Args& command() const {
    if (command_.empty())
      fail(kUsageError, "name the program to run after --, as in: -- ./parser {}");
    return command_;
  }

  void declare_generate(CLI::App& app) {
    add_number(app, "--seed", generate_.seed, "The same number gives the same recording")
        ->required();
    app.add_option("-o,--output", generate_.output, "The recording, or - for standard output")
        ->required();
    app.add_option("--layout", generate_.layout, "By default, the seed chooses file or pipe")
        ->check(CLI::IsMember({"file", "pipe", "dir"}));
    app.add_option("--for", generate_.reader, "Use only what this reader takes")
        ->check(CLI::IsMember({"perf-6.1"}));
    app.callback([this] { generate(generate_); });
  }

  void declare_run(CLI::App& app, int& status) {
    add_campaign(app, campaign_);
    add_subject(app, run_.subject);
    add_number(app, "--runs", run_.runs, "Stop after this many inputs");
    app.add_option("--seeds", run_.seeds,
                   "Recordings of your own to mutate too, or folders of them")
        ->type_name("PATH");
    app.add_flag_callback(
        "--refusals",
        [this] { run_.subject.refusals = SubjectOptions::Refusals::of_valid_files_fail; },
        "Refusing a valid recording is a find too");
    app.callback([this, &app, &status] {
      if (app.count("--runs") != 0 && app.count("--time") == 0) campaign_.time = Seconds(1e9);
      run_.subject.launch.args = command();
      status = fuzz_black_box(campaign_, run_);
    });
  }

  void declare_reduce(CLI::App& app) {
    app.add_option("FILE", reduce_.input, "A recording on which the command fails")->required();
    app.add_option("-o,--output", reduce_.output, "The smaller recording (FILE.reduced)");
    add_time(app, "-t,--time", reduce_.time, "Then keep the smallest so far, as Ctrl-C does");
    add_pattern(app, "--match", reduce_.subject.failure,
                "The failure is that a line of output matches");
    add_subject(app, reduce_.subject);
    app.callback([this] {
      reduce_.subject.launch.args = command();
      reduce_file(reduce_);
    });
  }

  void declare_campaign(CLI::App& app, int& status) {
    app.add_option("FUZZER", libfuzzer_.programs,
                   "Beside each may lie FUZZER.dict and a folder FUZZER_seed_corpus")
        ->required();
    add_campaign(app, campaign_);
    add_caps(app, libfuzzer_.caps);
    app.add_option("--max-len", libfuzzer_.longest_input, "The longest input, in bytes (8192)")
        ->check(CLI::Range(1, 1 << 30));
    app.callback([this, &status] { status = fuzz_with_libfuzzer(campaign_, libfuzzer_); });
  }

  harness::Args command_;
  GenerateOptions generate_;
  CampaignOptions campaign_;
  BlackBoxOptions run_;
  ReduceOptions reduce_;
  LibFuzzerOptions libfuzzer_;
};

}  // namespace
}  // namespace perfref::fuzz

// CLI11 would take some of COMMAND's words for its own, so it never sees them.
int main(int argc, char** argv) {
  char** const end = argv + argc;
  char** const dashes = std::find(argv, end, std::string_view("--"));
  perfref::fuzz::Program program({dashes == end ? end : dashes + 1, end});
  return perfref::harness::run_program(
      "perfref-fuzz", "Fuzzes parsers of Linux perf.data files", static_cast<int>(dashes - argv),
      argv, [&](CLI::App& app, int& status) { program.declare(app, status); });
}
