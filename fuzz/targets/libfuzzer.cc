// libFuzzer's entry points. One program holds every target. It runs the one that it is named for,
// as in perfref_NAME, or else that of --target=NAME: libFuzzer leaves flags with two dashes alone.
#include <print>

#include "fuzz/targets/targets.h"

namespace {

const perfref::fuzz::Target* target = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  constexpr std::string_view kFlag = "--target=";
  const std::string program = perfref::Path(**argv).filename();
  std::string_view name = std::string_view(program).substr(program.find('_') + 1);
  for (const std::string_view arg : std::span(*argv, static_cast<size_t>(*argc))) {
    if (arg.starts_with(kFlag)) name = arg.substr(kFlag.size());
  }
  const auto found = perfref::attempt([&] { return &perfref::fuzz::find_target(name); });
  if (!found) {
    std::println(stderr, "--target=NAME: {}", found.error().message);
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
