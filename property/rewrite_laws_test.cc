// The laws of rewrite_laws.h, on generated recordings.
#include "property/rewrite_laws.h"

#include "expect_always.h"

namespace perfref::generator {
namespace {

// RapidCheck supplies the choices as bytes, and shrinks them when the law throws.
void for_any_recording(const std::function<void(Content&, const Form&, Choices&)>& law) {
  const auto property = [&] {
    const auto byte = rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<u8>());
    const Buffer script = *rc::gen::scale(60, rc::gen::container<Buffer>(byte));
    Choices choices{Bytes(script)};
    Choices later(choices.up_to(UINT32_MAX));
    const Form form = choose_form(choices);
    Content content(choices);
    law(content, form, later);
  };
  test::expect_always(property, 60);
}

TEST(RewriteLaws, WhatRepairWritesPassesCheck) {
  for_any_recording([](auto& content, auto& form, auto& choices) {
    require_valid_repair_after_damage(write_files(content, form), choices);
  });
}

TEST(RewriteLaws, RepairOfASoundFileChangesNoMeaning) {
  for_any_recording([](auto& content, auto& form, auto&) {
    require_repair_keeps_meaning(write_files(content, form));
  });
}

TEST(RewriteLaws, ACutFileGivesExactlyItsWholeRecords) {
  for_any_recording([](auto& content, auto& form, auto& choices) {
    require_cut_gives_whole_records(write_files(content, form), choices.up_to(UINT32_MAX));
  });
}

TEST(RewriteLaws, ChainsOfConversionsKeepTheMeaning) {
  for_any_recording([](auto& content, auto& form, auto& choices) {
    require_conversions_keep_meaning(write_files(content, form), choices);
  });
}

TEST(RewriteLaws, NoPlantedSecretSurvivesRedaction) { for_any_recording(require_redaction_hides); }

}  // namespace
}  // namespace perfref::generator
