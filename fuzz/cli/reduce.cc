#include <format>
#include <print>

#include "corpus/harness/workers.h"
#include "fuzz/cli/commands.h"
#include "fuzz/mutator/reducer.h"

namespace perfref::fuzz {
namespace {

constexpr size_t kLargestInput = 1024 * kMiB;

Path output_for(const ReduceOptions& options) {
  if (options.input == "-") {
    if (options.output.empty())
      fail(kUsageError, "standard input has no name, so -o must give one");
    return options.output;
  }
  const Path input = std::filesystem::canonical(options.input);
  const std::string& given = options.input;
  Path output = options.output.empty()
                    ? given.substr(0, given.find_last_not_of('/') + 1) + ".reduced"
                    : options.output;
  const Path real = weakly_canonical(absolute(output));
  if (real == input || real.parent_path() == input || real == input.parent_path()) {
    fail(kUsageError, printable(output.native()) + " would take the place of the input");
  }
  if (!is_directory(real.parent_path()))
    fail_system("create " + printable(output.native()), ENOENT);
  return output;
}

}  // namespace

void reduce_file(ReduceOptions options) {
  const std::string name = printable(options.input);
  const std::optional<Files> input = generator::read_files(options.input, kLargestInput);
  if (!input) fail(kBadInput, name + " has over 1 GiB: cut it down with `perfref convert` first");
  const Path output = output_for(options);
  options.subject.refusals = SubjectOptions::Refusals::all_fail;
  Subject subject({}, options.subject);
  const Trial trial = subject.run(*input, subject.diagnose(*input), Subject::Pace::patient);
  if (!trial.symptom) {
    fail(kUsageError, std::format("the command does not fail on {} ({}). If only its output shows "
                                  "the failure, use --match",
                                  name, response_of(trial.outcome)));
  }
  harness::catch_stop_signals();
  const Files reduced = subject.reduce(*input, *trial.symptom, options.time);
  harness::show_progress({});
  save(reduced, output);
  const Diagnosis diagnosis(reduced);
  std::print(output == "-" ? stderr : stdout, "{}: {} from {}, {}, and still: {}\n",
             printable(output.native()), counted(size_of(reduced), "byte"), size_of(*input),
             diagnosis.is_valid() ? "valid" : "not valid", trial.symptom->summary);
}

}  // namespace perfref::fuzz
