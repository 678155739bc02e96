#include "perfref/text/json_reader.h"

#include <charconv>
#include <cmath>

#include "perfref/text/json_string.h"

namespace perfref {
namespace {

std::string excerpt_of(const Json& value) { return value.dump(-1, ' ', true).substr(0, 60); }

std::optional<u64> parse_digits(std::string_view digits, int base) {
  u64 value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  return error == std::errc() && end == digits.end() ? std::optional(value) : std::nullopt;
}

// The text of a whole number. Above 2^53, one with a fraction or exponent has been rounded.
std::string integer_text(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (!value.is_number_float()) return value.dump();
  const auto number = value.get<double>();
  const bool exact = std::abs(number) < 0x1p53 && number == std::trunc(number);
  return exact ? formatted("{:.0f}", number) : "";
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](u8 x, u8 y) { return std::tolower(x) == std::tolower(y); });
}

}  // namespace

JsonReader::JsonReader(Json line) {
  objects_.push_back(std::move(line));
  wire_ = take("wire").value_or(Json::object());
  if (!wire_.is_object()) refuse("wire", "expected an object, and found " + excerpt_of(wire_));
}

void JsonReader::refuse(Name name, const std::string& problem, std::string hint) const {
  fail(kBadInput, formatted("key {}: {}", quote(path_.of(name)), problem), std::move(hint));
}

const Json* JsonReader::peek(Name name) const {
  const auto found = objects_.back().find(name);
  return found == objects_.back().end() ? nullptr : &*found;
}

std::optional<Json> JsonReader::take(Name name) {
  if (name.empty()) return std::exchange(item_, std::nullopt);
  Json& object = objects_.back();
  const auto found = object.find(name);
  if (found == object.end()) return std::nullopt;
  std::optional<Json> value(std::in_place, std::move(*found));
  object.erase(found);
  return value;
}

void JsonReader::finish() const {
  if (objects_.back().empty()) return;
  refuse(objects_.back().begin().key(), "there is no such field here",
         context.event != nullptr ? "Is it misspelt, or does the event's attr not ask for it?"
                                  : "Is it misspelt, or left out by a size or version before it?");
}

void JsonReader::enter(Name name) {
  Json object = take(name).value_or(Json::object());
  if (!object.is_object()) refuse(name, "expected an object, and found " + excerpt_of(object));
  objects_.push_back(std::move(object));
  path_.enter(name);
}

void JsonReader::leave() {
  finish();
  path_.leave();
  objects_.pop_back();
}

std::optional<std::string> JsonReader::word(Name name) {
  const std::optional<Json> value = take(name);
  if (!value) return std::nullopt;
  if (!value->is_string()) refuse(name, "expected a string, and found " + excerpt_of(*value));
  return value->get<std::string>();
}

u64 JsonReader::integer(Name name, const Json& value, size_t size) const {
  const std::string text = integer_text(value);
  std::string_view digits = text;
  const bool negative = digits.starts_with('-');
  digits.remove_prefix(negative ? 1 : 0);
  const bool in_hex = digits.starts_with("0x") || digits.starts_with("0X");
  const std::optional<u64> magnitude =
      parse_digits(digits.substr(in_hex ? 2 : 0), in_hex ? 16 : 10);
  if (!magnitude) {
    refuse(name, "expected a whole number of at most 64 bits, and found " + excerpt_of(value),
           value.is_number_float() ? "Write large numbers as strings, so that nothing rounds them."
                                   : "");
  }
  const u64 most = UINT64_MAX >> (64 - 8 * size);
  if (*magnitude > (negative ? most / 2 + 1 : most)) {
    refuse(name, formatted("{} does not fit in {}", excerpt_of(value), counted(size, "byte")));
  }
  return negative ? 0 - *magnitude : *magnitude;
}

Bytes JsonReader::hex_bytes(Name name, const Json& value) {
  std::string digits = value.is_string() ? value.get<std::string>() : "?";
  std::erase(digits, ' ');
  Buffer& bytes = byte_store_.emplace_back();
  for (size_t i = 0; i < digits.size(); i += 2) {
    const std::optional<u64> byte = parse_digits(std::string_view(digits).substr(i, 2), 16);
    if (!byte || digits.size() % 2 != 0) {
      refuse(name, "expected a string of bytes in hex, such as \"01 ff\", and found " +
                       excerpt_of(value));
    }
    bytes.push_back(static_cast<u8>(*byte));
  }
  return bytes;
}

void JsonReader::field(Name name, bool& value) {
  const std::optional<Json> json = take(name);
  if (json && !json->is_boolean())
    refuse(name, "expected true or false, and found " + excerpt_of(*json));
  if (json) value = json->get<bool>();
}

void JsonReader::field(Name name, double& value) {
  const std::optional<Json> json = take(name);
  if (!json) return;
  if (!json->is_number() && !integer_text(*json).starts_with("0x")) {
    refuse(name, "expected a number, or its bits in hex, and found " + excerpt_of(*json));
  }
  value = json->is_number() ? json->get<double>()
                            : std::bit_cast<double>(integer(name, *json, sizeof value));
}

void JsonReader::field(Name name, FeatureId& id) {
  const std::optional<Json> json = take(name);
  if (!json) refuse(name, "it is missing");
  const std::string text = integer_text(*json);
  const FeatureKind* kind = feature_kinds(context.dialect).find([&](const FeatureKind& row) {
    return equal_ignoring_case(row.name, text);
  });
  if (kind == nullptr && !parse_digits(text, 10))
    refuse(name, "there is no feature " + excerpt_of(*json));
  id = kind != nullptr ? kind->id : FeatureId{integer(name, *json, sizeof id)};
}

// "IP", "precise_ip=2", or a number.
u64 JsonReader::flag_value(Name name, const Json& item, Flags names) const {
  const std::string text = integer_text(item);
  if (!item.is_string() || text.empty() || std::isdigit(static_cast<u8>(text[0])) != 0) {
    return integer(name, item, sizeof(u64));
  }
  const size_t equals = text.find('=');
  int shift = 0;
  std::vector<Name> known;
  for (const Flag& flag : names) {
    if (equal_ignoring_case(flag.name, text.substr(0, equals))) {
      const u64 value =
          equals == std::string::npos ? 1 : integer(name, text.substr(equals + 1), sizeof(u64));
      if (value >> flag.width != 0) refuse(name, excerpt_of(item) + " does not fit in its bits");
      return value << shift;
    }
    shift += flag.width;
    known.push_back(flag.name);
  }
  refuse(name, "there is no flag " + excerpt_of(item),
         formatted("There are: {}.", joined(known, ", ")));
}

void JsonReader::flags(Name name, u64& word, Flags names) {
  const std::optional<Json> json = take(name);
  if (!json) return;
  word = json->is_array() ? 0 : flag_value(name, *json, names);
  for (size_t i = 0; json->is_array() && i < json->size(); ++i) {
    word |= flag_value(name, (*json)[i], names);
  }
}

std::optional<Json> JsonReader::take_array(Name name, Extent extent) {
  std::optional<Json> array = take(name);
  if (array && !array->is_array())
    refuse(name, "expected an array, and found " + excerpt_of(*array));
  if (array && !extent.open && array->size() != extent.count) {
    refuse(name, formatted("it has {}, and the layout calls for {}", counted(array->size(), "item"),
                           extent.count));
  }
  if (extent.count > limits::kListItems) {
    refuse(name, formatted("it would have more than {} items", limits::kListItems));
  }
  return array;
}

void JsonReader::items(Name name, Words& words, Extent extent) {
  std::vector<u64>& list = word_store_.emplace_back();
  items(name, list, extent);
  words = Words(list);
}

void JsonReader::bytes(Name name, Bytes& value, Extent /*extent*/) {
  if (const std::optional<Json> json = take(name)) value = hex_bytes(name, *json);
}

void JsonReader::bytes(Name name, Buffer& value, Extent /*extent*/) {
  Bytes read;
  bytes(name, read);
  value.assign(read.begin(), read.end());
}

// The exact bytes count only while they agree with the string, so that an edit is never ignored.
void JsonReader::text(Name name, Text& text, size_t unit, Extent /*extent*/) {
  const std::optional<std::string> given = word(name);
  if (given) text = *given;
  if (const auto exact = wire_.find(path_.of(name)); exact != wire_.end()) {
    Text stored;
    stored.assign(hex_bytes("wire", *exact), unit);
    if (!given || *given == through_json(stored.value)) text = std::move(stored);
  }
}

void JsonReader::padding(Name name, std::optional<Bytes>& extra, size_t /*unit*/) {
  if (const std::optional<Json> json = take(name)) extra = hex_bytes(name, *json);
}

}  // namespace perfref
