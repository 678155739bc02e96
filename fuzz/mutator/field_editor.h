// Changes one field of an attr, a record or a feature, whatever its layout.
#pragma once

#include "fuzz/mutator/variation.h"
#include "perfref/format/record.h"

namespace perfref::fuzz {

// A site is something that can change: a number, a flag, a list, a text, a run of bytes.
struct Edit {
  enum class Kind : u8 {
    clear,
    halve,  // Only what has a length.
    vary,   // The lengths that depend on it follow.
    lie,    // A number or a count changes, and nothing follows.
  };

  Kind kind = Kind::clear;
  size_t site = 0;  // For `vary` and `lie`, the variation chooses.
  Variation* variation = nullptr;
};

// Each is false, and changes nothing, if there is no such site or the bytes do not decode. It
// throws a Failure if the result does not fit its layout.
bool edit_attr(Attr& attr, const Edit& edit);
bool edit_record(Buffer& bytes, const Context& context, const Edit& edit);
bool edit_feature(FeatureId id, Buffer& section, const Context& context, const Edit& edit);

// The same fields for other surroundings, such as another byte order or sample_type. Bytes that do
// not decode stay as they are.
void translate_record(Buffer& bytes, const Context& from, const Context& to);
void translate_feature(FeatureId id, Buffer& section, const Context& from, const Context& to);

}  // namespace perfref::fuzz
