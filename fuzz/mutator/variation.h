// Other values for a number or a run of bytes, of the kinds that find faults.
#pragma once

#include "property/generator_choices.h"

namespace perfref::fuzz {

class Variation {
 public:
  // Like LLVMFuzzerMutate, which knows the dictionary and what the target has compared.
  using Engine = size_t (*)(u8* data, size_t size, size_t room);

  explicit Variation(u64 seed, Engine engine = nullptr) : choices(seed), engine_(engine) {}

  u64 number(u64 value, size_t width);
  void number_at(u8* field, size_t width, ByteOrder order);
  size_t length(size_t size);
  void bytes(Buffer& bytes, size_t most);

  generator::Choices choices;

 private:
  Engine engine_;
};

}  // namespace perfref::fuzz
