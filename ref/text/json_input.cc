#include "perfref/text/json_input.h"

#include <set>

#include "perfref/base/limits.h"
#include "perfref/base/result.h"

namespace perfref {

std::optional<char> JsonInput::next_char() {
  if (rest_.empty()) {
    rest_ = Bytes(block_).first(source_->read_some(offset_, block_));
    offset_ += rest_.size();
    if (rest_.empty()) return std::nullopt;
  }
  const auto c = static_cast<char>(rest_.front());
  rest_ = rest_.subspan(1);
  if (c == '\n') ++line_;
  return c;
}

// Stops just after the opening brace.
bool JsonInput::skip_to_object() {
  constexpr std::string_view kBetweenObjects = " \t\r\n[,]\xef\xbb\xbf";
  bool in_comment = false;
  while (const std::optional<char> c = next_char()) {
    object_line_ = line_;
    in_comment = (in_comment || c == '#' || c == '/') && c != '\n' && c != '\r';
    if (in_comment || kBetweenObjects.contains(*c)) continue;
    if (c == '{') return true;
    std::string hint = "This should be JSON Lines, as `perfref dump` prints: one {...} to a line.";
    if (c == '\xff' || c == '\xfe' || c == '\0') hint = "Is the file UTF-16? Save it as UTF-8.";
    fail(kBadInput, formatted("expected {{, and found {}", quote({&*c, 1})), hint);
  }
  return false;
}

std::string JsonInput::read_object() {
  std::string text = "{";
  bool in_string = false;
  bool escaped = false;
  for (int depth = 1; depth > 0;) {
    const std::optional<char> c = next_char();
    if (!c || (in_string && c == '\n')) break;  // The parser will say what is missing.
    text += *c;
    if (text.size() > limits::kTextLineBytes) {
      fail(kBadInput, formatted("the object is longer than {} bytes", limits::kTextLineBytes));
    }
    if (c == '"' && !escaped) in_string = !in_string;
    escaped = in_string && !escaped && c == '\\';
    if (!in_string && (c == '}' || c == ']')) --depth;
    if (!in_string && (c == '{' || c == '[') && ++depth > limits::kTextNesting) {
      fail(kBadInput, formatted("the object is nested more than {} deep", limits::kTextNesting));
    }
  }
  return text;
}

Json JsonInput::parse(const std::string& text) {
  std::vector<std::set<std::string>> keys;
  const auto refuse_repeated_keys = [&](int /*depth*/, Json::parse_event_t event, Json& value) {
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    if (event == Json::parse_event_t::key && !keys.back().insert(value).second) {
      fail(kBadInput, formatted("key {} is given twice", quote(value.get<std::string>())));
    }
    return true;
  };
  try {
    return Json::parse(text, refuse_repeated_keys);
  } catch (const Json::exception& error) {
    // The library counts lines from the object's start, so only its reason is kept.
    const std::string_view what = error.what();
    const size_t reason = what.find("syntax error");
    fail(kBadInput, "this object is not valid JSON: " +
                        printable(what.substr(reason == std::string_view::npos ? 0 : reason, 200)));
  }
}

std::optional<Json> JsonInput::next() {
  if (!skip_to_object()) return std::nullopt;
  return parse(read_object());
}

}  // namespace perfref
