// What must hold of `repair` and `convert`. Like those of generator_laws.h, each throws a
// Violation.
#pragma once

#include "perfref/rewrite/convert.h"
#include "perfref/rewrite/repair.h"
#include "property/generator_laws.h"

namespace perfref::generator {

struct Rewritten {
  Files files;
  Ledger ledger;
};

// Of the form alone.
ConvertOptions choose_conversion(Choices& choices);

Result<Rewritten> repaired(const Files& files, std::optional<Layout> layout = {});
Result<Rewritten> converted(const Files& files, const ConvertOptions& options);

// It passes `check`, and has the samples that its ledger says.
void require_no_error(const Rewritten& output);

// For any bytes at all: repair refuses them, or what it writes has no error.
void require_valid_repair(const Files& files);
void require_valid_repair(Bytes bytes);

// The same for a sound recording after a few runs of its bytes are changed, removed or added.
void require_valid_repair_after_damage(Files sound, Choices& choices);

// These take a sound recording.
void require_repair_keeps_meaning(const Files& sound);
// The last of its files is cut to this size, modulo its own.
void require_cut_gives_whole_records(const Files& sound, u64 size);
void require_conversions_keep_meaning(const Files& sound, Choices& choices);

// Plants a secret in every private part of the content, and looks for it after `--redact`.
void require_redaction_hides(Content& content, const Form& form, Choices& choices);

}  // namespace perfref::generator
