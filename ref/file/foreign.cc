#include "perfref/file/foreign.h"

#include <array>

#include "perfref/format/header.h"

namespace perfref {
namespace {

using namespace std::string_view_literals;

struct Signature {
  size_t offset;
  std::string_view bytes;
  Rule rule;
  std::string_view what;
  std::string_view remedy;
};

constexpr Rule kWrapped = "file.wrapped"_rule;
constexpr Rule kOther = "file.other-format"_rule;
constexpr std::string_view kJitRemedy =
    "It goes with a recording: merge the two with `perf inject --jit`, and use the result.";

constexpr auto kSignatures = std::to_array<Signature>({
    {0, "\x1f\x8b", kWrapped, "gzip data", "Unpack it first, with `gzip -dc FILE > perf.data`."},
    {0, "\x28\xb5\x2f\xfd", kWrapped, "zstd data",
     "Unpack it first, with `zstd -dc FILE > perf.data`."},
    {0,
     "\xfd"
     "7zXZ",
     kWrapped, "xz data", "Unpack it first, with `xz -dc FILE > perf.data`."},
    {0, "BZh", kWrapped, "bzip2 data",
     "Unpack it first, with `bzip2 -dc FILE > perf.data`. If it is from `perf archive`, it holds "
     "binaries for a recording, and not the recording."},
    {0, "\x04\x22\x4d\x18", kWrapped, "lz4 data",
     "Unpack it first, with `lz4 -dc FILE > perf.data`."},
    {0, "PK\x03\x04", kWrapped, "a zip archive", "Unpack it first, with `unzip FILE`."},
    {257, "ustar", kWrapped, "a tar archive", "Unpack it first, with `tar -xf FILE`."},
    {0, "DTiJ", kOther, "a jitdump file", kJitRemedy},
    {0, "JiTD", kOther, "a jitdump file", kJitRemedy},
    {0,
     "\x7f"
     "ELF",
     kOther, "an ELF program or library",
     "Record it with `perfref record -- PROGRAM`, and use the perf.data that this writes."},
    {0, "SIMPLEPERF", kOther, "a report from `simpleperf report-sample`",
     "Use the perf.data that it was made from."},
    {0, "\x17\x08\x44tracing", kOther, "a trace.dat from trace-cmd", "Read it with trace-cmd."},
    {0, "version https://git-lfs", kOther, "a Git LFS pointer, which is text",
     "Fetch the file that it stands for, with `git lfs pull`."},
    {0, "{\"type\":\"header\"", kOther, "text from `perfref dump`",
     "Turn it back into a recording with `perfref assemble FILE -o perf.data`."},
    {0, "\xff\xfeP\0E\0R\0F\0"sv, kOther, "a recording that was turned into UTF-16 text",
     "PowerShell's `>` does that, and loses bytes. Copy the original again as binary."},
});

}  // namespace

bool is_text(Bytes bytes) {
  return std::all_of(bytes.begin(), bytes.end(),
                     [](u8 byte) {
                       return byte >= ' ' || byte == '\n' || byte == '\r' || byte == '\t' ||
                              byte == '\x1b';
                     }) &&
         std::count(bytes.begin(), bytes.end(), u8{0xff}) == 0;
}

Finding identify_foreign(Bytes start) {
  if (start.empty()) {
    return {.rule = "file.empty"_rule,
            .message = "the file is empty",
            .place = {.offset = 0},
            .cause = "The producer failed before it wrote anything: look at its messages."};
  }
  Finding finding{.rule = kOther, .place = {.offset = 0}};
  for (const Signature& signature : kSignatures) {
    if (!as_text(start)
             .substr(std::min(signature.offset, start.size()))
             .starts_with(signature.bytes)) {
      continue;
    }
    finding.rule = signature.rule;
    finding.message = "this is " + std::string(signature.what) + ", not perf.data";
    finding.cause = signature.remedy;
    return finding;
  }
  const size_t late_magic = as_text(start).find("PERFILE2");
  if (late_magic == std::string_view::npos && is_text(start) && start.size() > sizeof kMagic &&
      !as_text(start).starts_with("PERF")) {
    finding.message = "this is text, such as perf script or perf report prints, not perf.data";
    finding.cause = "Use the binary file that `perf record` wrote. Text cannot be turned back.";
    return finding;
  }
  finding.rule = "header.magic"_rule;
  finding.message = "the file does not start with the magic number of perf.data";
  finding.field = "magic";
  finding.found = quote(as_text(at_most(start, sizeof kMagic)));
  finding.expected = R"("PERFILE2" or "2ELIFREP")";
  finding.excerpt = Excerpt(start, 0, 0, sizeof kMagic);
  if (late_magic != std::string_view::npos) {
    finding.cause = "It comes " + counted(late_magic, "byte") +
                    " later: did other output go to the same place first?";
  } else if (all_zero(at_most(start, FileHeader::kSize))) {
    finding.cause = "The header is all zeros: was a producer that writes it last stopped early?";
  }
  return finding;
}

}  // namespace perfref
