// The one reader. It takes any layout, in either byte order, in bounded memory.
//
//   auto reader = Reader::open("perf.data");
//   if (!reader) return report(reader.error());
//   while (const RawRecord* record = reader->next()) { ... }
//   if (!reader->status()) return report(reader->status().error());
#pragma once

#include "perfref/file/container.h"

namespace perfref {

Place place_in(const Input& input, const RawRecord& record);

class Reader {
 public:
  // A file, a directory, or "-". Fails only if no record can be read.
  static Result<Reader> open(const Path& path, Listener* listener = nullptr);
  static Result<Reader> open(const Path& path, Access access);
  static Result<Reader> open(Input input, Listener* listener = nullptr);

  Reader(Reader&& other) noexcept;
  Reader& operator=(Reader&& other) noexcept;
  ~Reader();

  // The next record in file order, which lasts until the next call, or null at the end. A
  // compressed record is followed by the records inside it, and a directory's files come in turn.
  const RawRecord* next();

  // The next piece of the bytes that follow the last record outside its size. Empty at their end.
  Bytes next_payload();

  // The first fault so far. Reading goes on past faults where it can, so ask at the end.
  [[nodiscard]] const Status& status() const;

  [[nodiscard]] const Metadata& metadata() const;
  [[nodiscard]] const Container& container() const;
  [[nodiscard]] const Input& input() const;
  [[nodiscard]] Place place_of(const RawRecord& record) const;

 private:
  class State;
  explicit Reader(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace perfref
