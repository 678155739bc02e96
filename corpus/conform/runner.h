// The commands of perfref-conform. Each returns its exit status, or throws a Failure.
#pragma once

#include "corpus/conform/adapter.h"

namespace perfref::conform {

struct Selection {
  Lines only;
  Lines skip;
  bool large = false;
  std::string shard;  // K/N.
};

struct SuiteOptions {
  std::string invoked_as;
  std::string suite;
  AdapterOptions adapter;
  Selection selection;
  unsigned jobs = 1;
  bool list = false;
  bool verbose = false;
  std::string keep;
  std::string baseline;
  bool update_baseline = false;
  std::string json;
  std::string junit;
  std::string html;
};

int run_suite(const SuiteOptions& options);
int write_vectors(const Selection& selection, const Path& folder);
int write_matrix(const Lines& result_files, const std::string& html);

}  // namespace perfref::conform
