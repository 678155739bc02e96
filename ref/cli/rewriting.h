// What `convert` and `repair` share: where their output goes, and the account that they give.
#pragma once

#include "perfref/check/check.h"
#include "perfref/cli/output_file.h"
#include "perfref/cli/terminal.h"
#include "perfref/rewrite/destination.h"

namespace perfref::cli {

// All of this throws a Failure.
class Rewriting {
 public:
  Rewriting(std::string input, std::string output);

  // A pipe goes to a stream as it is made. Anything else appears on `commit`, or not at all.
  [[nodiscard]] OpenRecording opener();
  [[nodiscard]] bool writes_stream() const { return is_stream_; }

  // Where the output waits for `commit`. Nothing if it has gone to a stream.
  [[nodiscard]] std::optional<Path> staged();

  // Copies the kcore_dir of an input directory, where the output can and may hold it.
  void carry_kernel_copies(bool wanted, Ledger& ledger);
  void commit();

  // Goes to standard error if the recording takes standard output.
  void report(const Ledger& ledger, bool json) const;

 private:
  std::string input_;
  std::string output_;
  bool is_stream_;
  bool takes_standard_output_;
  bool is_directory_ = false;
  std::optional<OutputFile> file_;
};

std::optional<Layout> parse_layout(std::string_view name);  // Nothing for an empty one.

}  // namespace perfref::cli
