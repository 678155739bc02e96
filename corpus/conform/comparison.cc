#include "corpus/conform/comparison.h"

#include <charconv>
#include <format>
#include <numeric>
#include <set>

#include "corpus/conform/words.h"
#include "perfref/format/record.h"
#include "perfref/text/json_input.h"
#include "perfref/text/record_type.h"

namespace perfref::conform {
namespace {

constexpr size_t kMostDifferences = 5;

// Digits after a leading zero are bytes, and not a number.
std::optional<u64> integer_in(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  const bool hex = text.starts_with("0x");
  if (hex) text.remove_prefix(2);
  u64 value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, hex ? 16 : 10);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  if (!hex && text.size() > 1 && text[0] == '0') return std::nullopt;
  return negative ? 0 - value : value;
}

std::optional<u64> integer_of(const Json& value) {
  if (value.is_number_integer()) return value.get<u64>();
  return value.is_string() ? integer_in(value.get_ref<const std::string&>()) : std::nullopt;
}

// A pid of -1 is as right as one of 4294967295.
bool same_value(const Json& expected, const Json& found) {
  const std::optional<u64> a = integer_of(expected);
  const std::optional<u64> b = integer_of(found);
  if (!a || !b) return expected == found;
  const bool is_small_negative =
      expected.is_number() && static_cast<i64>(*a) < 0 && static_cast<i64>(*a) >= INT32_MIN;
  return a == b || (is_small_negative && static_cast<u32>(*a) == *b);
}

// The flags that the key at the end of this path holds, if any.
Flags flags_at(std::string_view path) {
  if (path.ends_with("branch_sample_type")) return kBranchBits;
  if (path.ends_with("sample_type")) return kSampleBits;
  if (path.ends_with("read_format")) return kReadBits;
  if (path.ends_with("attr.flags")) return kAttrFlags;
  return path.ends_with("].flags") ? Flags(kBranchFlags) : Flags();
}

// From an integer, or from a list such as ["mmap", "precise_ip=2"] in any order.
std::optional<u64> flag_word(const Json& value, Flags flags) {
  if (!value.is_array()) return integer_of(value);
  u64 word = 0;
  for (const Json& item : value) {
    std::optional<u64> bits = integer_of(item);
    const Lines parts = pieces_of(item.is_string() ? item.get<std::string>() : "", "=");
    int shift = 0;
    for (const Flag& flag : flags) {
      if (!parts.empty() && parts[0] == flag.name) {
        bits = (parts.size() == 1 ? 1 : integer_in(parts[1]).value_or(0)) << shift;
      }
      shift += flag.width;
    }
    if (!bits) return std::nullopt;
    word |= *bits;
  }
  return word;
}

std::string shown(const Json& value) { return shortened(value.dump(-1, ' ', true), 120); }

// The first difference, or nothing. Only `expected` decides how deep this goes.
std::string difference(const std::string& path, const Json& expected, const Json& found,
                       bool needs_all_keys) {
  if (expected.is_object() && found.is_object()) {
    for (const auto& [key, value] : expected.items()) {
      const std::string inner = path.empty() ? key : std::format("{}.{}", path, key);
      if (!found.contains(key)) {
        if (needs_all_keys) return inner + " is missing";
        continue;
      }
      std::string text = difference(inner, value, found[key], needs_all_keys);
      if (!text.empty()) return text;
    }
    return {};
  }
  if (const Flags flags = flags_at(path); !flags.empty()) {
    const std::optional<u64> word = flag_word(expected, flags);
    if (word && word == flag_word(found, flags)) return {};
  } else if (expected.is_array() && found.is_array() && expected.size() == found.size()) {
    std::string text;
    for (size_t i = 0; i < expected.size() && text.empty(); ++i) {
      text = difference(std::format("{}[{}]", path, i), expected[i], found[i], needs_all_keys);
    }
    return text;
  }
  if (same_value(expected, found)) return {};
  return std::format("{} is {}, and should be {}", path, shown(found), shown(expected));
}

struct Line {
  explicit Line(Json object) : json(std::move(object)) {
    const Json& given = json["type"];
    type = given.is_string() ? given.get<std::string>() : shown(given);
    if (const std::optional<RecordType> known = parse_record_type(type)) {
      type = record_name(*known, Dialect::simpleperf);  // It has the most names.
    }
    if (type == "HEADER_ATTR") type = "attr";
    if (type == "HEADER_FEATURE") type = "feature";
    json.erase("type");
  }

  Json json;
  std::string type;
};

using Sequence = std::vector<const Line*>;

Sequence of_type(const std::vector<Line>& lines, std::string_view type) {
  Sequence chosen;
  for (const Line& line : lines) {
    if (line.type == type) chosen.push_back(&line);
  }
  return chosen;
}

class Comparison {
 public:
  Comparison(const vectors::Content& content, std::vector<Line> found, const Promise& promise)
      : promise_(promise), found_(std::move(found)) {
    for (const Lines* lines : {&content.events, &content.features, &*content.records}) {
      for (const std::string& line : *lines) expected_.emplace_back(Json::parse(line));
    }
    const Lines carriers = {"header",     "part",        "bytes",
                            "COMPRESSED", "COMPRESSED2", "HEADER_TRACING_DATA"};
    std::erase_if(found_, [&](const Line& line) { return holds(carriers, line.type); });
    for (const Line& line : found_) types_.insert(line.type);
    for (const Line& line : expected_) {
      if (is_promised(line.type)) types_.insert(line.type);
    }
  }

  Lines run() && {
    for (const std::string& type : types_) {
      if (type == "feature") {
        compare_features();
      } else {
        compare_type(type);
      }
    }
    if (differences_.empty() && promise_.order == Promise::Order::file) compare_interleaving();
    return std::move(differences_);
  }

 private:
  [[nodiscard]] bool is_promised(const std::string& type) const {
    return type == "SAMPLE" || promise_.everything || promise_.keys.contains(type);
  }

  [[nodiscard]] std::string between(const Line& expected, const Line& found) const {
    if (const auto promised = promise_.keys.find(expected.type); promised != promise_.keys.end()) {
      for (const std::string& key : promised->second) {
        if (expected.json.contains(key) && !found.json.contains(key)) return key + " is missing";
      }
    }
    return difference("", expected.json, found.json, promise_.everything);
  }

  // The file may have features that its source does not state.
  void compare_features() {
    for (const Line* expected : of_type(expected_, "feature")) {
      const Json& name = expected->json["feature"];
      std::string text = is_promised("feature") ? "it is missing" : "";
      for (const Line* found : of_type(found_, "feature")) {
        if (!same_value(name, found->json.value("feature", Json()))) continue;
        text = between(*expected, *found);
        if (text.empty()) break;
      }
      add("feature " + shown(name), text);
    }
  }

  void compare_type(const std::string& type) {
    Sequence expected = of_type(expected_, type);
    Sequence found = of_type(found_, type);
    if (expected.size() != found.size()) {
      return add(printable(shortened(type, 40)),
                 std::format("found {}, and there are {}", found.size(), expected.size()));
    }
    const bool by_time = promise_.order == Promise::Order::time && type == "SAMPLE";
    if (by_time) {
      std::ranges::stable_sort(expected, {}, [](const Line* line) {
        return integer_of(line->json.value("time", Json())).value_or(0);
      });
    }
    const bool in_order = by_time || promise_.order == Promise::Order::file || type == "attr";
    const std::vector<size_t> partners =
        in_order ? std::vector<size_t>() : pair_up(expected, found);
    for (size_t i = 0; i < expected.size(); ++i) {
      add(std::format("{} {}", type, i), between(*expected[i], *found[in_order ? i : partners[i]]));
    }
  }

  // For each expected line, a line that agrees with it, or else one that agrees with none. Lines
  // that state more choose first, so that a vague one does not take their only partner.
  [[nodiscard]] std::vector<size_t> pair_up(const Sequence& expected, const Sequence& found) const {
    std::vector<size_t> turns(expected.size());
    std::iota(turns.begin(), turns.end(), 0);
    std::set<size_t> free(turns.begin(), turns.end());
    std::ranges::stable_sort(turns, std::greater(),
                             [&](size_t i) { return expected[i]->json.size(); });
    std::vector<size_t> partners(expected.size());
    std::set<size_t> lonely;
    for (const size_t i : turns) {
      const auto agrees = [&](size_t j) { return between(*expected[i], *found[j]).empty(); };
      const auto partner =
          lonely.size() < kMostDifferences ? std::ranges::find_if(free, agrees) : free.end();
      if (partner == free.end()) {
        lonely.insert(i);
      } else {
        partners[i] = free.extract(partner).value();
      }
    }
    for (const size_t i : lonely) partners[i] = free.extract(free.begin()).value();
    return partners;
  }

  void compare_interleaving() {
    const auto record_types = [&](const std::vector<Line>& lines) {
      Lines types;
      for (const Line& line : lines) {
        if (types_.contains(line.type) && line.type != "attr" && line.type != "feature") {
          types.push_back(line.type);
        }
      }
      return types;
    };
    const Lines expected = record_types(expected_);
    const Lines found = record_types(found_);
    const auto [wanted, given] = std::ranges::mismatch(expected, found);
    if (wanted == expected.end()) return;
    add("order", std::format("record {} is {}, and should be {}", wanted - expected.begin(), *given,
                             *wanted));
  }

  void add(const std::string& subject, const std::string& text) {
    if (text.empty() || differences_.size() == kMostDifferences) return;
    differences_.push_back(std::format("{}: {}", subject, text));
  }

  const Promise& promise_;
  std::vector<Line> expected_;
  std::vector<Line> found_;
  std::set<std::string> types_ = {"SAMPLE"};  // Those to compare.
  Lines differences_;
};

// "3", "samples: 3", "SAMPLE events: 3" or "3 samples". Or else the only number that there is.
std::optional<u64> count_in(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<u8>(c)));
  std::vector<u64> numbers;
  for (const std::string& line : pieces_of(text, "\r\n")) {
    Lines words = pieces_of(line, " \t:=\"(){}[];");
    std::erase(words, "events");
    const auto is_label = [&](size_t i) {
      return i < words.size() &&
             holds(Lines{"sample", "samples", "samples,", "samples."}, words[i]);
    };
    const auto number_at = [&](size_t i) {
      std::string word = i < words.size() ? words[i] : "";
      std::erase(word, ',');
      if (word.ends_with('.')) word.pop_back();
      return integer_in(word);
    };
    for (size_t i = 0; i < words.size(); ++i) {
      if (const std::optional<u64> number = number_at(i)) numbers.push_back(*number);
      if (!is_label(i)) continue;
      // In "2 events, 3 samples, 4 maps" and in "maps: 4, samples: 3", a comma ends an item.
      const bool number_leads = i > 0 && !words[i - 1].ends_with(',') && number_at(i - 1) &&
                                (words[i].ends_with(',') || !number_at(i + 1));
      if (const std::optional<u64> count = number_at(number_leads ? i - 1 : i + 1)) return count;
    }
  }
  return numbers.size() == 1 ? std::optional(numbers[0]) : std::nullopt;
}

Lines compare_count(u64 expected, std::optional<u64> found, std::string_view output) {
  if (found == expected) return {};
  if (!found) return {"found no count of samples in " + quote(shortened(output, 200))};
  return {std::format("SAMPLE: found {}, and there are {}", *found, expected)};
}

}  // namespace

Lines compare_content(const vectors::Content& expected, std::string_view output,
                      const Promise& promise) {
  const bool must_list = expected.records && (promise.everything || !promise.keys.empty());
  const size_t start = output.find_first_not_of(" \t\r\n[\ufeff");
  if (start != std::string_view::npos && output[start] != '{' && output[start] != ']') {
    if (must_list) return {"it promises JSON Lines, and printed " + quote(shortened(output, 200))};
    return compare_count(expected.samples, count_in(std::string(output)), output);
  }
  const auto source = memory_source(as_bytes(output));
  JsonInput input(*source);
  std::vector<Line> found;
  try {
    while (std::optional<Json> object = input.next()) {
      if (object->contains("type")) {
        found.emplace_back(std::move(*object));
      } else if (object->contains("samples") && found.empty() && !must_list) {
        return compare_count(expected.samples, integer_of((*object)["samples"]), output);
      } else {
        fail(kBadInput, R"(the object has no "type")");
      }
    }
  } catch (const Failure& failure) {
    return {std::format("line {} of the output: {}", input.line(), failure.what())};
  }
  if (expected.records) return Comparison(expected, std::move(found), promise).run();
  return compare_count(expected.samples, of_type(found, "SAMPLE").size(), output);
}

}  // namespace perfref::conform
