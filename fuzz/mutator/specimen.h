// A recording taken apart, so that it can be changed and put together with every size mended.
#pragma once

#include "property/generator.h"

namespace perfref::fuzz {

using generator::Files;
using generator::Form;
using generator::Pieces;

struct Specimen : Pieces {
  // As far as it reads, and up to about `most` bytes of records. Nothing, if it does not open.
  static std::optional<Specimen> of(Input input, size_t most);

  // Where compressed data was cut is not kept: the form's seed decides that anew.
  Form form;

  // The rest throw a Failure.
  [[nodiscard]] Files files() const { return write_files(*this, form); }

  // Fills empty metadata with what a reader would know.
  void describe_to(Metadata& metadata) const;

  // Writes each record and feature again, to suit these events and this byte order.
  void reshape(std::vector<HeaderAttr> new_events, ByteOrder new_order);
};

RawRecord framed(const Pieces::Item& item, ByteOrder order);

}  // namespace perfref::fuzz
