// Recordings in memory.
#include "property/generator.h"

namespace perfref::generator {

Files write_files(const Pieces& pieces, const Form& form) {
  Files files;
  write(pieces, form, [&](const std::string& name) { return memory_sink(files[name]); });
  return files;
}

Input input_of(const Files& files) {
  Input input{.main = memory_source(files.at("data")), .is_directory = files.size() > 1};
  for (size_t i = 0; i + 1 < files.size(); ++i) {
    const std::string name = "data." + std::to_string(i);
    const Bytes bytes = files.at(name);
    input.parts.push_back({name, bytes.size(), [bytes] { return memory_source(bytes); }});
  }
  return input;
}

Files one_file(Bytes bytes) { return {{"data", Buffer(bytes.begin(), bytes.end())}}; }

std::optional<Files> read_files(const Path& path, size_t most) {
  Input input = open_input(path);
  if (!input.main->size()) input.main = spool({}, *input.main);
  Files files;
  const auto add = [&](Source& source) {
    const u64 size = source.size().value_or(0);
    if (size > most) return false;
    most -= static_cast<size_t>(size);
    const std::string name = files.empty() ? "data" : "data." + std::to_string(files.size() - 1);
    files[name] = source.read(0, static_cast<size_t>(size));
    return true;
  };
  bool fits = add(*input.main);
  for (const Input::Part& part : input.parts) fits = fits && add(*part.open());
  return fits ? std::optional(std::move(files)) : std::nullopt;
}

}  // namespace perfref::generator
