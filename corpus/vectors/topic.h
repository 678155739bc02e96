// The language of the files in topics/. docs/vectors.md describes it.
#pragma once

#include <map>

#include "corpus/vectors/vectors.h"

namespace perfref::vectors {

struct EmbeddedFile {
  std::string_view name;  // Without its folder and its extension.
  std::string_view text;
};

// These are generated from the files.
std::span<const EmbeddedFile> topic_files();
std::string_view common_text();
std::string_view confirmations_text();

using Variables = std::map<std::string, std::string, std::less<>>;

// Appends a vector for each variant in the topic, and returns the variables that the topic leaves
// for its vectors. Throws a Failure that names the line.
Variables expand_topic(const EmbeddedFile& topic, Variables variables, std::vector<Vector>& out);

// The pieces between separators, trimmed. Empty ones are kept unless the separator is a space.
std::vector<std::string> split(std::string_view text, char separator);

}  // namespace perfref::vectors
