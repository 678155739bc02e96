#include "corpus/vectors/form.h"

#include <algorithm>
#include <format>

#include "corpus/vectors/topic.h"
#include "perfref/format/raw_record.h"
#include "perfref/text/record_type.h"

namespace perfref::vectors {
namespace {

using Lines = std::vector<std::string>;

std::string_view type_of(std::string_view line) {
  line.remove_prefix(std::min(line.size(), std::string_view(R"({"type": ")").size()));
  return line.substr(0, line.find('"'));
}

bool is_sample(const std::string& line) { return type_of(line) == "SAMPLE"; }

void add_keys(std::string& line, std::string_view keys) {
  line.insert(line.size() - 1, std::format(", {}", keys));
}

// What comes before the first sample stays in `data`, and the last sample has a ring of its own.
void add_parts(Lines& lines) {
  const std::string part = R"({"type": "part"})";
  const auto last = std::find_if(lines.rbegin(), lines.rend(), is_sample);
  if (last == lines.rend()) fail(kBadInput, "a directory needs a sample");
  lines.insert(last.base() - 1, part);
  lines.insert(std::ranges::find_if(lines, is_sample), part);
}

struct Chunking {
  std::string opening;
  bool each_record = false;
  bool split = false;
};

// As in perf's files, the start-up records and perf's own records stay outside.
Lines compressed(const Lines& lines, const Chunking& chunking) {
  Lines out;
  bool in_ring = false;
  bool open = false;
  for (std::string line : lines) {
    const std::optional<RecordType> type = parse_record_type(type_of(line));
    in_ring |= is_sample(line);
    const bool inside = in_ring && type && is_kernel_record(*type);
    if (inside && (!open || chunking.each_record)) out.push_back(chunking.opening);
    if (inside) add_keys(line, chunking.split ? R"("split": [5])" : R"("compressed": true)");
    open = inside;
    out.push_back(std::move(line));
  }
  out.insert(out.begin() + 1,
             R"({"type": "feature", "feature": "COMPRESSED", "level": 3, "mmap_len": 528384})");
  return out;
}

}  // namespace

Lines in_form(Lines lines, std::string_view form) {
  std::vector<std::string> words = split(form, '-');
  const auto take = [&](const char* word) { return std::erase(words, word) != 0; };
  if (lines.empty() || type_of(lines[0]) != "header") {
    lines.insert(lines.begin(), R"({"type": "header"})");
  }
  take("plain");
  if (take("file")) add_keys(lines[0], R"("layout": "file")");
  if (take("late")) add_keys(lines[0], R"("attrs_after_data": true)");
  if (take("pipe")) add_keys(lines[0], R"("layout": "pipe")");
  if (take("big")) add_keys(lines[0], R"("endian": "big")");
  if (take("dir")) {
    add_keys(lines[0], R"("layout": "dir")");
    add_parts(lines);
  }
  if (const bool newer = take("z83"); newer || take("z81")) {
    const bool stream = take("stream");
    const std::string opening = std::format(R"({{"type": "COMPRESSED{}", "frame": "{}"}})",
                                            newer ? "2" : "", stream ? "open" : "ended");
    const bool cut = take("split");
    lines = compressed(lines, {opening, take("frames") || (stream && !cut), cut});
  }
  if (!words.empty()) fail(kBadInput, "there is no form " + quote(form));
  return lines;
}

}  // namespace perfref::vectors
