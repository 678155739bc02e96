#include "fuzz/campaign/symptom.h"

#include "perfref/base/scanning.h"

namespace perfref::fuzz {
namespace {

using harness::End;
using harness::Outcome;
using Kind = Symptom::Kind;
using Text = std::string_view;
using Lines = std::vector<Text>;

constexpr size_t kLongestSummary = 160;
constexpr size_t kLongestDetails = 6000;
constexpr size_t kFrames = 3;

// The first line of a report by some runtime. What follows `until` depends on the input.
struct Marker {
  Text text;
  Text until;
  Kind kind = Kind::crash;
  bool starts_summary = true;
  bool has_place = false;
};

constexpr Text kPython = "Traceback (most recent call last)";

// The more telling come first.
constexpr auto kMarkers = std::to_array<Marker>({
    {"libFuzzer: timeout", " after", Kind::hang},
    {"libFuzzer: out-of-memory", " (", Kind::memory},
    {"what():  ", ": "},
    {": Assertion ", {}, Kind::crash, false, true},
    {"panicked at ", ", ", Kind::crash, true, true},
    {"panic: ", " ["},
    {": runtime error", ": ", Kind::crash, false, true},
    {"LeakSanitizer: detected", {}},
    {"AddressSanitizer: ", " "},
    {"MemorySanitizer: ", " "},
    {"ThreadSanitizer: ", " ("},
    {"libFuzzer: deadly signal", {}},
    {"libFuzzer: fuzz target", {}},
    {"Exception in thread ", ": "},
    {kPython, ":"},
});

bool has(Text text, Text part) { return text.contains(part); }
bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_alnum(char letter) { return std::isalnum(static_cast<u8>(letter)) != 0; }

// A summary is compared, stored and shown, so it keeps to what survives all three.
std::string in_ascii(std::string text) {
  std::ranges::replace_if(text, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return text;
}

// Numbers and quotations come from the input. Those after a file name are a place in the code.
std::string masked(Text line) {
  std::string out;
  for (size_t at = 0; at < line.size() && out.size() < kLongestSummary;) {
    const bool starts_word = at == 0 || !is_alnum(line[at - 1]);
    const bool is_place = at > 1 && line[at - 1] == ':' && is_alnum(line[at - 2]);
    const bool opens = starts_word && (line[at] == '"' || line[at] == '\'');
    size_t end = at;
    while (end < line.size() && is_alnum(line[end])) ++end;
    const Text word = line.substr(at, end - at);
    const bool is_hex = word.find_first_not_of("0123456789abcdefABCDEF") == Text::npos &&
                        std::ranges::any_of(word, is_digit);
    if (const size_t close = opens ? line.find(line[at], at + 1) : Text::npos;
        close != Text::npos) {
      out += "\"...\"";
      at = close + 1;
    } else if (word.empty()) {
      out += line[at++];
    } else {
      out += !is_place && (is_digit(word[0]) || is_hex) ? "N" : word;
      at = end;
    }
  }
  return in_ascii(out.substr(0, 2 * kLongestSummary));
}

// The function or place that a line of a stack trace names. Empty if it is no such line.
Text frame_in(Text line) {
  line = trimmed(line);
  if (line.starts_with("at ")) return line.substr(3);
  if (line.starts_with("File \"")) return line.substr(5);
  if (has(line, ".go:")) return line.substr(0, line.find(' '));
  const size_t address = line.find(" 0x");
  if (!line.starts_with('#') || address == Text::npos) return {};
  Text frame = trimmed(line.substr(std::min(line.find(' ', address + 1), line.size())));
  if (!frame.starts_with("in ")) return frame.substr(0, frame.find(" (BuildId"));
  // A file and a line say more than a function, and say it in fewer letters.
  const Text last = frame.substr(frame.rfind(' ') + 1);
  if (!last.ends_with(')') && has(last, ":")) return last;
  frame.remove_prefix(3);
  return frame.substr(0, frame.find(" ("));
}

bool is_in_runtime(Text line) {
  constexpr auto kRuntimes = std::to_array<Text>(
      {" in __", " in fuzzer::", " in _start", " in std::", " in operator ", "/include/c++/",
       "/libc.so", "/libstdc++", "/libc++", "/sysdeps/", " nptl/", " stdlib/", "/libsanitizer/",
       "/compiler-rt/", "/src/runtime/", "java.base/", "/rustc/"});
  return std::ranges::any_of(kRuntimes, [&](Text runtime) { return has(line, runtime); });
}

// The innermost frames of the first stack in the lines.
std::string place_in(std::span<const Text> lines, bool outermost_first) {
  Lines frames;
  for (const Text line : lines) {
    if (line.empty() && !frames.empty()) break;
    const Text frame = frame_in(line);
    if (!frame.empty() && !is_in_runtime(line))
      frames.push_back(frame.substr(frame.rfind('/') + 1));
  }
  if (outermost_first) std::ranges::reverse(frames);
  frames.resize(std::min(frames.size(), kFrames));
  std::string place = in_ascii(joined(frames, " < ").substr(0, kLongestDetails));
  std::erase(place, '"');
  return place;
}

std::string details_of(Text text) {
  return std::string(text.substr(0, kLongestDetails)) +
         (text.size() > kLongestDetails ? "..." : "");
}

Symptom reported_by(const Marker& marker, std::span<const Text> lines, Text all) {
  const Text line = lines.front();
  const size_t at = line.find(marker.text);
  const size_t end =
      marker.until.empty() ? Text::npos : line.find(marker.until, at + marker.text.size());
  const Text head = line.substr(0, end);
  Text summary = marker.starts_summary ? head.substr(at) : head.substr(head.rfind('/', at) + 1);
  if (marker.text == kPython) summary = lines.back().substr(0, lines.back().find(':'));

  Symptom symptom{marker.kind, masked(summary), marker.has_place,
                  details_of(all.substr(static_cast<size_t>(line.data() - all.data())))};
  if (symptom.is_runaway() || marker.has_place) return symptom;
  if (const std::string place = place_in(lines, marker.text == kPython); !place.empty()) {
    symptom.summary += " at " + place;
    symptom.located = true;
  }
  return symptom;
}

// A shell turns the signal that killed its command into 128 plus the number.
std::optional<Outcome> as_killed(const Outcome& outcome) {
  if (outcome.end == End::signalled) return Outcome{End::signalled, outcome.code};
  for (const int signal : kFatalSignals) {
    if (outcome.code == 128 + signal) return Outcome{End::signalled, signal};
  }
  return std::nullopt;
}

bool mentions_failure(Text line) {
  return has(line, "rror") || has(line, "ERROR") || has(line, "ailed");
}

}  // namespace

Lines lines_of(Text text) {
  Lines lines;
  while (!text.empty()) {
    const size_t end = std::min(text.find('\n'), text.size());
    lines.push_back(text.substr(0, end));
    if (lines.back().ends_with('\r')) lines.back().remove_suffix(1);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

std::string response_of(const Outcome& outcome) {
  const Text errors = outcome.err;
  const Lines lines = lines_of(errors.substr(0, errors.find_last_not_of(" \r\n") + 1));
  const Lines searched = lines.empty() && !outcome.succeeded() ? lines_of(outcome.out) : lines;
  const auto telling = std::ranges::find_if(searched, mentions_failure);
  if (telling == searched.end() && lines.empty()) return to_string(outcome);
  return to_string(outcome) + ": " +
         masked(trimmed(telling != searched.end() ? *telling : lines.back()));
}

std::optional<Symptom> symptom_of(const Outcome& outcome) {
  if (outcome.end == End::stopped) return std::nullopt;
  const std::string details = details_of(outcome.err.empty() ? outcome.out : outcome.err);
  if (outcome.end == End::timed_out) return Symptom{Kind::hang, "hang", false, details};
  if (outcome.end == End::out_of_memory)
    return Symptom{Kind::memory, "runaway memory", false, details};

  const Lines lines = lines_of(outcome.err);
  for (const Marker& marker : kMarkers) {
    // UndefinedBehaviorSanitizer alone lets a program go on, and succeed.
    if (outcome.succeeded() && marker.text != ": runtime error") continue;
    const auto first =
        std::ranges::find_if(lines, [&](Text line) { return has(line, marker.text); });
    if (first != lines.end()) return reported_by(marker, {first, lines.end()}, outcome.err);
  }
  if (const auto killed = as_killed(outcome))
    return Symptom{Kind::crash, to_string(*killed), false, details};
  if (outcome.succeeded()) return std::nullopt;
  return Symptom{Kind::refusal, response_of(outcome), false, details};
}

}  // namespace perfref::fuzz
