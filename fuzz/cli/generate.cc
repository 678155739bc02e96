#include "fuzz/cli/commands.h"

namespace perfref::fuzz {
namespace {

// A directory is written only on request, so that OUT is a file unless its user expects otherwise.
Layout layout_for(std::string_view name, Layout chosen) {
  if (name == "dir") return Layout::directory;
  return name == "pipe" || (name.empty() && chosen == Layout::pipe) ? Layout::pipe : Layout::file;
}

}  // namespace

void generate(const GenerateOptions& options) {
  using generator::Reach;
  const Reach reach = options.reader.empty() ? Reach::everything : Reach::perf_6_1;
  generator::Choices choices(options.seed);
  const generator::Content content(choices, reach);
  generator::Form form = choose_form(choices, reach);
  form.layout = layout_for(options.layout, form.layout);
  form.attrs_after_data &= form.layout == Layout::file;
  save(write_files(content, form), options.output);
}

}  // namespace perfref::fuzz
