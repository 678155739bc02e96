// The laws of rewrite_laws.h, on generated recordings.
#include "property/rewrite_laws.h"

#include "any_recording.h"

namespace perfref::generator {
namespace {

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
