// libFuzzer's entry points. One program holds every target, and --target=NAME picks one: libFuzzer
// leaves flags with two dashes alone, and hands them on to the processes that it starts.
#include <fmt/core.h>

#include "fuzz/targets.h"

namespace {

const perfref::fuzz::Target* target = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  constexpr std::string_view kFlag = "--target=";
  std::string_view name;
  for (const std::string_view arg : std::span(*argv, static_cast<size_t>(*argc))) {
    if (arg.starts_with(kFlag)) name = arg.substr(kFlag.size());
  }
  const auto found = perfref::attempt([&] { return &perfref::fuzz::find_target(name); });
  if (!found) {
    fmt::print(stderr, "--target=NAME: {}\n", found.error().message);
    std::exit(2);
  }
  target = *found;
  return 0;
}

// An exception that gets out of here ends the process, which is how libFuzzer learns of a find.
extern "C" int LLVMFuzzerTestOneInput(const perfref::u8* data, size_t size) {
  target->run({data, size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
