#include "corpus/vectors/topic.h"

#include <algorithm>
#include <format>

#include "corpus/vectors/form.h"
#include "corpus/vectors/stretch.h"
#include "perfref/base/scanning.h"

namespace perfref::vectors {
namespace {

using Strings = std::vector<std::string>;
constexpr size_t kNone = std::string_view::npos;
constexpr std::string_view kEmptyTrailer = R"(, "sample_id": {})";

std::string take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find_first_of(" \n"));
  text = trimmed(text.substr(word.size()));
  return std::string(word);
}

// Replaces $name with its value, and $(N*text) with N copies of the text, in which $i counts
// from 1.
std::string substitute(std::string_view text, const Variables& variables, int depth = 0) {
  if (depth > 16) fail(kBadInput, "a variable refers to itself");
  std::string out;
  for (size_t dollar = text.find('$'); dollar != kNone; dollar = text.find('$')) {
    out += text.substr(0, dollar);
    text.remove_prefix(dollar + 1);
    if (text.starts_with('(')) {
      const size_t star = text.find('*');
      const size_t end = text.find(')');
      if (star > end || end == kNone) fail(kBadInput, "expected $(COUNT*text)");
      const int count = std::stoi(substitute(text.substr(1, star - 1), variables, depth + 1));
      Variables inner = variables;
      for (int i = 1; i <= count; ++i) {
        inner["i"] = std::to_string(i);
        out += substitute(text.substr(star + 1, end - star - 1), inner, depth + 1);
      }
      text.remove_prefix(end + 1);
    } else {
      const auto name = text.substr(0, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_"));
      const auto found = variables.find(name);
      if (found == variables.end()) fail(kBadInput, "there is no variable " + quote(name));
      out += substitute(found->second, variables, depth + 1);
      text.remove_prefix(name.size());
    }
  }
  return out.append(text);
}

// Gives each object a line, and drops the commas and trailers that empty variables have left.
Strings objects_in(std::string_view text) {
  Strings objects;
  int depth = 0;
  bool comma = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    comma |= c == ',';
    if (c == ',' || c == ' ' || c == '\n') continue;
    if (depth == 0 && c != '{')
      fail(kBadInput, "expected {, and found " + quote(text.substr(i, 20)));
    std::string& object = depth == 0 ? objects.emplace_back() : objects.back();
    const bool closes = c == '}' || c == ']';
    const bool is_first = object.empty() || object.back() == '{' || object.back() == '[';
    if (std::exchange(comma, false) && !closes && !is_first) object += ", ";
    object += c;
    if (c == ':') object += ' ';
    depth += c == '{' || c == '[' ? 1 : closes ? -1 : 0;
    if (object.ends_with(kEmptyTrailer)) object.resize(object.size() - kEmptyTrailer.size());
    if (c != '"') continue;
    const size_t start = ++i;
    while (i < text.size() && text[i] != '"') i += text[i] == '\\' ? 2 : 1;
    object += text.substr(start, i + 1 - start);
  }
  return objects;
}

// One variant for each row. The first cell is a row's label.
struct Table {
  Strings columns;
  std::vector<Strings> rows;
};

// A row that is only a variable stands for the rows in it.
void add_rows(Table& table, std::string_view rows, const Variables& variables) {
  for (const std::string& row : split(rows, '\n')) {
    if (row.starts_with('$') && variables.contains(row.substr(1))) {
      add_rows(table, variables.at(row.substr(1)), {});
      continue;
    }
    table.rows.push_back(split(row, '|'));
    if (table.rows.back().size() > table.columns.size()) {
      fail(kBadInput, "this row has too many cells: " + row);
    }
    table.rows.back().resize(table.columns.size());
  }
}

// "size in 64 72" lists labels. Otherwise the first line names the columns, and rows follow.
Table parse_table(std::string_view text, const Variables& variables) {
  const size_t newline = std::min(text.find('\n'), text.size());
  Table table{split(text.substr(0, newline), ' ')};
  if (table.columns.size() > 1 && table.columns[1] == "in") {
    std::string labels = substitute(text.substr(text.find(" in") + 3), variables);
    std::ranges::replace(labels, '\n', ' ');
    for (const std::string& label : split(labels, ' ')) table.rows.push_back({label});
    table.columns.resize(1);
    return table;
  }
  add_rows(table, trimmed(text.substr(newline)), variables);
  return table;
}

// All that follows one @vector. Its directives are kept as variables, with their @.
class Family {
 public:
  Family(std::string topic, std::string_view title, Variables inherited)
      : variables(std::move(inherited)), topic_(std::move(topic)), name_(take_word(title)) {
    variables["@verdict"] = title;
  }

  void expand(std::vector<Vector>& out, const Strings& labels = {}, size_t table = 0) {
    if (table == tables.size()) {
      Strings objects = objects_in(substitute(body, variables));
      if (const std::string sign = value("@omit"); !sign.empty()) {
        const auto has_sign = [&](const std::string& line) { return line.find(sign) != kNone; };
        if (std::erase_if(objects, has_sign) == 0) fail(kBadInput, "no line has " + quote(sign));
      }
      for (const std::string& form : split(value("@forms"), ' ')) {
        out.push_back(variant(objects, labels, form));
      }
      return;
    }
    for (const Strings& row : tables[table].rows) {
      for (size_t i = 0; i < row.size(); ++i) variables[tables[table].columns[i]] = row[i];
      Strings longer = labels;
      if (row[0] != "-") longer.push_back(row[0]);
      expand(out, longer, table + 1);
    }
  }

  Variables variables;
  std::vector<Table> tables;
  std::string body;

 private:
  [[nodiscard]] std::string value(std::string_view directive) const {
    const auto found = variables.find(directive);
    std::string text = found == variables.end() ? "" : substitute(found->second, variables);
    std::ranges::replace(text, '\n', ' ');
    return text;
  }

  [[nodiscard]] Vector variant(const Strings& objects, Strings labels,
                               const std::string& form) const {
    labels.push_back(form);
    Vector vector{.id = std::format("{}/{}/{}", topic_, name_, joined(labels, ".")),
                  .topic = topic_,
                  .reason = value("@why"),
                  .needs = split(value("@needs"), ' '),
                  .removed = value("@remove"),
                  .stretch = std::stoull("0" + value("@stretch"))};
    Strings title = split(value("@verdict"), ' ');
    title.resize(2);
    vector.rule = title[1];
    vector.verdict = title[0] == "accept"   ? Verdict::accept
                     : title[0] == "reject" ? Verdict::reject
                                            : Verdict::either;
    vector.has_content = title[0] == "accept" || title[0] == "either";
    if (title[0] != verdict_name(vector.verdict) && title[0] != "unclear") {
      fail(kBadInput, "there is no verdict " + quote(title[0]));
    }
    vector.large = std::ranges::count(vector.needs, "large") != 0;
    vector.source = std::format("# {}\n# {}\n{}\n", vector.id, vector.reason,
                                joined(in_form(objects, form), "\n"));
    if (!vector.removed.empty()) vector.source += "# Then remove the file " + vector.removed + "\n";
    if (vector.stretch != 0) {
      vector.source +=
          std::format("# Then put {} copies of what lies between the marks {} in their place\n",
                      vector.stretch, kStretchMark);
    }
    return vector;
  }

  std::string topic_;
  std::string name_;
};

// A line, with the indented ones under it.
struct Statement {
  size_t line = 0;
  std::string text;
};

std::vector<Statement> statements_in(std::string_view text) {
  std::vector<Statement> statements;
  for (size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    const std::string content(trimmed(line));
    if (content.empty() || content.starts_with('#')) continue;
    if (!line.starts_with(' ') || statements.empty()) {
      statements.push_back({number, content});
    } else {
      statements.back().text += (line.starts_with("    ") ? " " : "\n") + content;
    }
  }
  return statements;
}

}  // namespace

std::vector<std::string> split(std::string_view text, char separator) {
  Strings pieces;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find(separator, start), text.size());
    const std::string_view piece = trimmed(text.substr(start, end - start));
    if (!piece.empty() || separator != ' ') pieces.emplace_back(piece);
    start = end + 1;
  }
  return pieces;
}

Variables expand_topic(const EmbeddedFile& topic, Variables variables, std::vector<Vector>& out) {
  std::optional<Family> family;
  size_t line = 0;  // Of the latest @vector, or else of the statement.
  const auto take = [&](const Statement& statement) {
    std::string_view rest = statement.text;
    const std::string word = take_word(rest);
    if (word == "@vector" && family) family->expand(out);
    if (word == "@vector" || !family) line = statement.line;
    Variables& scope = family ? family->variables : variables;
    if (word == "@vector") {
      family.emplace(std::string(topic.name), rest, variables);
    } else if (word == "@let") {
      const std::string name = take_word(rest);
      scope[name] = rest;
    } else if (word == "@why" || word == "@forms" || word == "@needs" || word == "@remove" ||
               word == "@stretch" || word == "@omit") {
      scope[word] = rest;
    } else if (word == "@each" && family) {
      family->tables.push_back(parse_table(rest, scope));
    } else if (!word.starts_with('@') && family) {
      family->body += statement.text + "\n";
    } else {
      fail(kBadInput, quote(word) + " has no meaning here");
    }
  };
  Status status = attempt([&] {
    for (const Statement& statement : statements_in(topic.text)) take(statement);
    if (family) family->expand(out);
  });
  if (!status)
    fail(kBadInput, std::format("{}.vec:{}: {}", topic.name, line, status.error().message));
  return variables;
}

}  // namespace perfref::vectors
