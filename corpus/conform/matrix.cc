// Implementations against topics.
#include <format>
#include <map>
#include <set>

#include "corpus/conform/reports.h"
#include "corpus/harness/page.h"

namespace perfref::conform {
namespace {

// A cell links to a panel that shows only while it is the target, so the page needs no script.
constexpr std::string_view kStyle = R"css(
.matrix { overflow-x: auto; }
.matrix td { padding: 1px; } .matrix th { vertical-align: bottom; }
.matrix tbody th { font-weight: normal; } .matrix tfoot th { border-top: 2px solid var(--line); }
.matrix td a { display: block; padding: .25rem .8rem; border-radius: 4px; white-space: nowrap;
  text-decoration: none; background: color-mix(in srgb, currentColor 12%, transparent); }
.matrix td a:hover, .matrix td a:focus { outline: 2px solid; }
.panel { display: none; position: fixed; inset: 0 0 0 auto; width: min(52rem, 100%);
  box-sizing: border-box; overflow-y: auto; padding: 0 1.5rem 2rem; background: Canvas;
  border-left: 1px solid var(--line); box-shadow: 0 0 2rem #0004; overflow-wrap: anywhere; }
.panel:target { display: block; }
.panel > a { float: right; margin-top: 2rem; }
.panel details { border-top: 1px solid var(--line); padding: .4rem 0; }
.panel h3 { font-size: 1rem; margin-bottom: 0; }
)css";

struct Cell {
  std::vector<const CaseResult*> passed, failed, unsupported;

  void add(const CaseResult& result) {
    (result.failed()                   ? failed
     : result.outcome == Outcome::pass ? passed
                                       : unsupported)
        .push_back(&result);
  }

  [[nodiscard]] std::string score() const {
    const size_t run = passed.size() + failed.size();
    return run == 0 ? "-" : std::format("{}/{}", passed.size(), run);
  }

  [[nodiscard]] std::string_view colour() const {
    if (failed.empty()) return passed.empty() ? "faint" : "good";
    return passed.size() > failed.size() ? "warn" : "bad";
  }
};

struct Column {
  const Results* results;
  std::map<std::string, Cell> by_topic;
  Cell all;
};

struct Table {
  std::string suite;
  std::set<std::string> topics;
  std::vector<Column> columns;
};

std::vector<Table> tables_of(std::span<const Results> runs) {
  std::vector<Table> tables;
  for (const Results& results : runs) {
    const auto found = std::ranges::find(tables, results.suite, &Table::suite);
    Table& table = found != tables.end() ? *found : tables.emplace_back(Table{results.suite});
    Column& column = table.columns.emplace_back(Column{&results});
    for (const CaseResult& result : results.cases) {
      table.topics.insert(result.topic());
      column.by_topic[result.topic()].add(result);
      column.all.add(result);
    }
  }
  return tables;
}

std::string preformatted(std::string_view heading, std::string_view text) {
  return std::format("<h3>{}</h3><pre>{}</pre>", heading, as_markup(text));
}

std::string failure_as_html(const CaseResult& result, bool open) {
  return std::format(
      R"(<details{}><summary><code>{}</code> <span class="bad">{}</span>{}</summary><p>{}</p>{}{}{}</details>)"
      "\n",
      open ? " open" : "", as_markup(result.id), name_of(result.outcome),
      result.known ? " (known)" : "", as_markup(result.reason),
      preformatted("What happened", joined(result.details, "\n")),
      preformatted("To reproduce", result.reproduce), preformatted("Source", result.source));
}

std::string list_as_html(std::string_view title, const std::vector<const CaseResult*>& results) {
  if (results.empty()) return {};
  std::string lines;
  for (const CaseResult* result : results) {
    lines += result->id + (result->details.empty() ? "" : ": " + result->details.back()) + "\n";
  }
  return std::format("<details><summary>{} {}</summary><pre>{}</pre></details>\n", results.size(),
                     title, as_markup(lines));
}

std::string panel(const std::string& anchor, const std::string& title, const Cell& cell) {
  std::string html =
      std::format(R"(<section class="panel" id="{}"><a href="#closed">Close</a><h2>{}</h2>)",
                  anchor, as_markup(title));
  for (const CaseResult* result : cell.failed)
    html += failure_as_html(*result, result == cell.failed[0]);
  return html + list_as_html("passed", cell.passed) +
         list_as_html("unsupported", cell.unsupported) + "</section>\n";
}

std::string table_as_html(Table& table, size_t number) {
  std::string html =
      std::format(R"(<h2>{} suite</h2><div class="matrix"><table><thead><tr><th>topic</th>)",
                  as_markup(table.suite));
  for (const Column& column : table.columns) {
    html += std::format("<th>{}</th>", as_markup(column.results->implementation));
  }
  html += "</tr></thead><tbody>\n";
  std::string panels;
  size_t cells = 0;
  for (const std::string& topic : table.topics) {
    html += std::format("<tr><th>{}</th>", as_markup(topic));
    for (Column& column : table.columns) {
      const Cell& cell = column.by_topic[topic];
      const std::string anchor = std::format("cell-{}-{}", number, cells++);
      html += std::format(R"(<td><a class="{}" href="#{}">{}</a></td>)", cell.colour(), anchor,
                          cell.score());
      panels += panel(anchor, std::format("{}: {}", column.results->implementation, topic), cell);
    }
    html += "</tr>\n";
  }
  html += "</tbody><tfoot>";
  for (const std::string_view name : kOutcomeNames) {
    html += std::format("<tr><th>{}</th>", name);
    for (const Column& column : table.columns) {
      const size_t count = column.results->count(outcome_named(name));
      html += std::format(R"(<th class="{}">{}</th>)", count == 0 ? "faint" : "", count);
    }
    html += "</tr>\n";
  }
  return html + "</tfoot></table></div>\n" + panels;
}

std::string as_markdown(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    if (std::string_view("\\|`*_[]<>&").contains(c)) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

}  // namespace

std::string matrix_as_markdown(std::span<const Results> runs) {
  Lines tables;
  for (Table& table : tables_of(runs)) {
    std::string& text = tables.emplace_back();
    const auto add_row = [&](std::string_view title, const auto& cell_of) {
      text += std::format("| {} |", title);
      for (Column& column : table.columns) text += std::format(" {} |", cell_of(column));
      text += "\n";
    };
    add_row(as_markdown(table.suite),
            [](Column& column) { return as_markdown(column.results->implementation); });
    add_row("---", [](Column&) { return "--:"; });
    for (const std::string& topic : table.topics) {
      add_row(as_markdown(topic), [&](Column& column) { return column.by_topic[topic].score(); });
    }
    add_row("**all**", [](Column& column) { return column.all.score(); });
    for (const std::string_view name : std::span(kOutcomeNames).subspan(1)) {
      const auto count = [&](const Column& column) {
        return column.results->count(outcome_named(name));
      };
      if (std::ranges::any_of(table.columns, count)) add_row(std::format("*{}*", name), count);
    }
  }
  return joined(tables, "\n");
}

std::string matrix_as_html(std::span<const Results> runs) {
  std::string body =
      R"(<p class="faint">Each cell gives the cases that passed, out of those that the )"
      "implementation supports. Open it to see each failure, with its vector.</p>\n";
  size_t number = 0;
  for (Table& table : tables_of(runs)) body += table_as_html(table, number++);
  return harness::html_page("perf.data conformance", body, kStyle);
}

}  // namespace perfref::conform
