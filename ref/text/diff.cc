#include "perfref/text/diff.h"

#include <nlohmann/json.hpp>

#include "perfref/text/meaning.h"

namespace perfref {
namespace {

using OrderedJson = nlohmann::ordered_json;

constexpr const char* kAbsent = "absent";

std::string shown(const OrderedJson& value) {
  constexpr size_t kLongest = 72;
  const std::string text = value.dump(-1, ' ', true);
  return text.size() <= kLongest ? text : text.substr(0, kLongest) + "...";
}

class Differ {
 public:
  Differ(Reader& first, Reader& second, DiffOptions options)
      : most_(options.most),
        first_(first, options.time_order),
        second_(second, options.time_order) {}

  // A pipe's events are known only at its end, but a difference in them explains the others.
  std::vector<Difference> run() {
    compare_records();
    for (Meaning* side : {&first_, &second_}) {
      while (side->next() != nullptr) continue;
      if (!side->status() && side->status().error().rule == kSystemError) must(side->status());
    }
    std::vector<Difference> in_records = std::exchange(found_, {});
    compare_facts();
    for (Difference& difference : in_records) add(std::move(difference));
    return std::move(found_);
  }

 private:
  void compare_facts() {
    const auto first = first_.facts();
    const auto second = second_.facts();
    for (const auto& [title, line] : first) {
      const auto other = second.find(title);
      if (other == second.end()) {
        add({title, "", "present", kAbsent});
      } else if (line != other->second) {
        compare(title, "", OrderedJson::parse(line), OrderedJson::parse(other->second));
      }
    }
    for (const auto& [title, line] : second) {
      if (!first.contains(title)) add({title, "", kAbsent, "present"});
    }
  }

  void compare_records() {
    while (found_.size() < most_) {
      const RawRecord* a = first_.next();
      const RawRecord* b = second_.next();
      if (a == nullptr && b == nullptr) return;
      // After a record that only one has, every pair would differ.
      if (a == nullptr || b == nullptr || a->type != b->type) {
        return add({title(a, b), "", type_of(a, first_), type_of(b, second_)});
      }
      if (!std::ranges::equal(a->bytes, b->bytes) || !first_.reads_like(*a, second_)) {
        const std::string_view line_a = first_.line_of(*a);
        const std::string_view line_b = second_.line_of(*b);
        if (line_a != line_b)
          compare(title(a, b), "", OrderedJson::parse(line_a), OrderedJson::parse(line_b));
      }
      if (a->type == RecordType::auxtrace) compare_payloads(title(a, b));
    }
  }

  void compare_payloads(const std::string& subject) {
    Bytes a;
    Bytes b;
    for (u64 position = 0;;) {
      if (a.empty()) a = first_.reader().next_payload();
      if (b.empty()) b = second_.reader().next_payload();
      if (a.empty() || b.empty()) return;  // Their sizes are fields of the records.
      const auto [end_a, end_b] = std::mismatch(a.begin(), a.end(), b.begin(), b.end());
      position += static_cast<u64>(end_a - a.begin());
      a = {end_a, a.end()};
      b = {end_b, b.end()};
      if (a.empty() || b.empty()) continue;
      return add({subject, formatted("payload[{}]", position), formatted("{:#04x}", a[0]),
                  formatted("{:#04x}", b[0])});
    }
  }

  void compare(const std::string& subject, const std::string& path, const OrderedJson& a,
               const OrderedJson& b) {
    const auto within = [&](const std::string& key) {
      return path.empty() ? key : path + "." + key;
    };
    if (a == b) return;
    if (a.is_object() && b.is_object()) {
      for (const auto& [key, value] : a.items()) {
        if (b.contains(key)) {
          compare(subject, within(key), value, b[key]);
        } else {
          add({subject, within(key), shown(value), kAbsent});
        }
      }
      for (const auto& [key, value] : b.items()) {
        if (!a.contains(key)) add({subject, within(key), kAbsent, shown(value)});
      }
    } else if (a.is_array() && b.is_array() && a.size() == b.size()) {
      for (size_t i = 0; i < a.size(); ++i)
        compare(subject, formatted("{}[{}]", path, i), a[i], b[i]);
    } else {
      add({subject, path, shown(a), shown(b)});
    }
  }

  static std::string type_of(const RawRecord* record, const Meaning& side) {
    return record == nullptr ? kAbsent
                             : record_name(record->type, side.reader().metadata().dialect);
  }

  [[nodiscard]] std::string title(const RawRecord* a, const RawRecord* b) const {
    if (a == nullptr) return formatted("record {} of the second", b->number);
    if (b == nullptr) return formatted("record {} of the first", a->number);
    const std::string type = a->type == b->type ? formatted(" ({})", type_of(a, first_)) : "";
    return a->number == b->number ? formatted("record {}{}", a->number, type)
                                  : formatted("records {} and {}{}", a->number, b->number, type);
  }

  void add(Difference difference) {
    if (found_.size() < most_) found_.push_back(std::move(difference));
  }

  size_t most_;
  Meaning first_;
  Meaning second_;
  std::vector<Difference> found_;
};

}  // namespace

Result<std::vector<Difference>> diff(Reader& first, Reader& second, DiffOptions options) {
  options.time_order |=
      first.metadata().layout == Layout::directory || second.metadata().layout == Layout::directory;
  return attempt([&] { return Differ(first, second, options).run(); });
}

}  // namespace perfref
