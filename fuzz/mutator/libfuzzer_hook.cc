// libFuzzer uses this in place of its own mutations, in any program that links it.
#include "fuzz/mutator/mutator.h"

// NOLINTBEGIN(readability-identifier-naming)
extern "C" size_t LLVMFuzzerMutate(perfref::u8* data, size_t size, size_t most);

extern "C" size_t LLVMFuzzerCustomMutator(perfref::u8* data, size_t size, size_t most,
                                          unsigned seed) {
  perfref::fuzz::Variation variation(seed, LLVMFuzzerMutate);
  const perfref::Buffer mutant = mutate({data, size}, most, variation);
  std::ranges::copy(mutant, data);
  return mutant.size();
}
// NOLINTEND(readability-identifier-naming)
