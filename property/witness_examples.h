// An example of every layout of perf.data, byte by byte. No two fields of an example have the same
// value, so a decoder that exchanges two of them is caught.
#pragma once

#include <string>
#include <vector>

#include "witness.h"

namespace witness {

struct Example {
  std::string name;
  uint32_t type;  // of the record, or the id of the feature
  Wire body;
  uint16_t misc = 0;
};

std::vector<Example> kernel_record_examples(Order order);
std::vector<Example> user_record_examples(Order order);
std::vector<Example> simpleperf_record_examples(Order order);
// Those that need a count of CPUs are for a machine with 3 available and 2 online.
std::vector<Example> feature_examples(Order order);
std::vector<Example> simpleperf_feature_examples(Order order);

// The sample that `event` gives, and the trailer of its other records.
Wire sample_example(Order order, const Event& event);
Wire trailer_example(Order order, uint64_t sample_type);
Wire read_values_example(Order order, uint64_t read_format);
// An attr of `size` bytes, which is one of the sizes that a kernel has defined.
Wire attr_example(Order order, uint32_t size);
Wire build_id_example(Order order);
Wire tracing_data_example(Order order);

}  // namespace witness
