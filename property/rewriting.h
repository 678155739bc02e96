// Runs `repair` and `convert` on the witness's bytes, and looks at what comes out.
#pragma once

#include "property/rewrite_laws.h"
#include "support.h"

namespace perfref::test {

using generator::Files;

inline Buffer buffer(std::string_view bytes) { return {bytes.begin(), bytes.end()}; }
inline Files one_file(std::string_view bytes) { return {{"data", buffer(bytes)}}; }

// A rewrite that succeeded. Its output has passed `check`, unless the ledger refuses.
class Outcome {
 public:
  explicit Outcome(Result<generator::Rewritten> result) : output_(must(std::move(result))) {
    if (!ledger().refuses()) generator::require_no_error(output_);
  }

  [[nodiscard]] const Files& files() const { return output_.files; }
  [[nodiscard]] const Ledger& ledger() const { return output_.ledger; }
  [[nodiscard]] Reader reader() const { return read_through(generator::input_of(files())); }
  [[nodiscard]] bool lossless() const { return !ledger().has(Effect::dropped); }

  [[nodiscard]] testing::AssertionResult has_records(std::string_view records) const {
    return gave(read_all(generator::input_of(files())), records) << account();
  }

  [[nodiscard]] testing::AssertionResult says(std::string_view part) const {
    return testing::AssertionResult(account().contains(part)) << account();
  }

  // Empty if it is absent.
  [[nodiscard]] std::string feature(u64 id) const {
    const std::map<FeatureId, Buffer> features = reader().metadata().features();
    return features.contains(FeatureId{id}) ? std::string(as_text(features.at(FeatureId{id}))) : "";
  }

 private:
  [[nodiscard]] std::string account() const {
    std::string text = "\n";
    for (const Ledger::Entry& entry : ledger().entries()) {
      text += std::string(effect_name(entry.effect)) + " " + entry.message() + "\n";
    }
    return text;
  }

  generator::Rewritten output_;
};

}  // namespace perfref::test
