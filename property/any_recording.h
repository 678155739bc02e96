#pragma once

#include "expect_always.h"
#include "property/generator.h"

namespace perfref::generator {

// RapidCheck supplies the choices as bytes, and shrinks them when the law throws. The law may make
// further choices.
inline void for_any_recording(const std::function<void(Content&, const Form&, Choices&)>& law) {
  const auto property = [&] {
    const auto byte = rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<u8>());
    const Buffer script = *rc::gen::scale(60, rc::gen::container<Buffer>(byte));
    Choices choices{Bytes(script)};
    Choices later(choices.up_to(UINT32_MAX));
    const Form form = choose_form(choices);
    Content content(choices);
    law(content, form, later);
  };
  test::expect_always(property, 50);
}

}  // namespace perfref::generator
