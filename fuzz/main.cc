// The command line of `perfref-fuzz`.
#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <charconv>

#include "perfref/file/staged_output.h"
#include "perfref/file/writer.h"
#include "property/generator.h"

namespace perfref::fuzz {
namespace {

constexpr int kExitCannotRun = 2;

struct GenerateOptions {
  std::string seed;
  std::string output;
  std::string layout;
  std::string reader;
};

// CLI11 would take a negative number, or one that is too large, for another seed.
u64 parse_seed(std::string_view text) {
  u64 seed = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seed);
  if (error != std::errc() || end != text.data() + text.size()) {
    fail(kUsageError, "a seed is a whole number from 0 to 2^64 - 1, and not " + quote(text));
  }
  return seed;
}

// A directory is written only on request, so that OUT is a file unless its user expects otherwise.
Layout layout_for(std::string_view name, Layout chosen) {
  if (name == "dir") return Layout::directory;
  return name == "pipe" || (name.empty() && chosen == Layout::pipe) ? Layout::pipe : Layout::file;
}

void generate(const GenerateOptions& options) {
  using generator::Reach;
  const Reach reach = options.reader.empty() ? Reach::everything : Reach::perf_6_1;
  generator::Choices choices(parse_seed(options.seed));
  const generator::Content content(choices, reach);
  generator::Form form = choose_form(choices, reach);
  form.layout = layout_for(options.layout, form.layout);
  form.attrs_after_data &= form.layout == Layout::file;

  const bool is_directory = form.layout == Layout::directory;
  if (Descriptor stream = open_stream(options.output)) {
    if (is_directory) fail(kUsageError, "a directory cannot be written to a stream");
    return pipe_sink(std::move(stream), "the output")
        ->write(0, write_files(content, form).at("data"));
  }
  StagedOutput staged(options.output, is_directory);
  write(content, form, staged.output());
  staged.commit(StagedOutput::Earlier::replace);
}

int run(int argc, char** argv) {
  CLI::App app("Makes inputs for parsers of Linux perf.data files", "perfref-fuzz");
  app.set_version_flag("--version", std::string(producer_version()));
  app.require_subcommand(1);
  GenerateOptions options;
  CLI::App* command = app.add_subcommand("generate", "Write a random valid recording");
  command->add_option("--seed", options.seed, "The same number gives the same recording")
      ->required();
  command->add_option("-o,--output", options.output, "The recording, or - for standard output")
      ->required();
  command->add_option("--layout", options.layout, "By default, the seed chooses file or pipe")
      ->check(CLI::IsMember({"file", "pipe", "dir"}));
  command->add_option("--for", options.reader, "Use only what this reader takes")
      ->check(CLI::IsMember({"perf-6.1"}));
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kExitCannotRun;
  }
  generate(options);
  return 0;
}

}  // namespace
}  // namespace perfref::fuzz

int main(int argc, char** argv) {
  try {
    return perfref::fuzz::run(argc, argv);
  } catch (const std::exception& error) {
    std::fputs(fmt::format("perfref-fuzz: {}\n", error.what()).c_str(), stderr);
    return perfref::fuzz::kExitCannotRun;
  }
}
