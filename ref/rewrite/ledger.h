// The account that a rewrite gives of itself.
#pragma once

#include <map>

#include "perfref/base/finding.h"

namespace perfref {

enum class Effect : u8 {
  harmed,   // Samples are lost, or would be misread.
  dropped,  // Something of the input is not in the output.
  changed,  // It is there, in another form.
  rebuilt,  // It was missing or wrong, and could be derived.
  remains,  // It is there as it was, although one might expect otherwise.
};

std::string_view effect_name(Effect effect);

class Ledger {
 public:
  struct Entry {
    Effect effect = Effect::changed;
    std::string noun;  // What is counted, such as "record". Empty if nothing is.
    std::string text;
    u64 count = 0;
    Place place;  // In the input, of the first of its kind.

    [[nodiscard]] std::string message() const;
  };

  // The same note twice is one entry.
  void note(Effect effect, std::string text, Place place = {});

  // Adds to an entry that reads "NUMBER NOUNs TEXT". This looks the text up, so a stage that meets
  // the same thing in most records keeps its own count until the end. A number of 0 adds nothing.
  void count(Effect effect, u64 number, std::string noun, std::string text, Place place = {});

  [[nodiscard]] bool has(Effect effect) const {
    return (effects_ >> static_cast<unsigned>(effect) & 1) != 0;
  }
  [[nodiscard]] bool refuses() const { return has(Effect::harmed) && !accepts_harm; }
  [[nodiscard]] std::vector<Entry> entries() const;  // The gravest first.

  bool accepts_harm = false;
  u64 samples = 0;  // These two count what was written, without what only carries something else.
  u64 records = 0;

 private:
  std::vector<Entry> entries_;
  std::map<std::tuple<Effect, std::string, std::string>, size_t> positions_;
  unsigned effects_ = 0;
};

}  // namespace perfref
