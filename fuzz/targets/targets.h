// The fuzz targets. They know nothing of libFuzzer, so that any compiler can replay their inputs.
#pragma once

#include "property/generator_laws.h"

namespace perfref::fuzz {

using Inputs = std::vector<Buffer>;

struct Target {
  Name name;
  void (*run)(Bytes input);  // Throws if something that must hold does not.
  Inputs (*seeds)();
};

// Throws a Failure that lists the targets, if none has this name.
const Target& find_target(Name name);

// What opens an input of the `feature` target. The section follows it.
struct FeaturePrefix {
  static constexpr size_t kSize = 4;

  u8 id = 0;
  u8 big_endian = 0;
  u8 dialect = 0;
  u8 cpus = 0;  // Both available and online.

  void describe(auto& io) {
    io.field("id", id);
    io.field("big_endian", big_endian);
    io.field("dialect", dialect);
    io.field("cpus", cpus);
  }
};

Inputs zstd_seeds();
Inputs file_seeds();
Inputs pipe_seeds();
Inputs recording_seeds();
Inputs sample_seeds();
Inputs feature_seeds();
Inputs text_seeds();
Inputs event_seeds();
Inputs choice_seeds();

}  // namespace perfref::fuzz
