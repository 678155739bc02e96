#include "fuzz/campaign/report.h"

#include <format>

#include "corpus/harness/page.h"

namespace perfref::fuzz {
namespace {

constexpr std::string_view kStyle = R"css(
.charts { display: grid; grid-template-columns: repeat(auto-fill, minmax(20rem, 1fr)); gap: 1rem 2rem; }
figure { margin: 0; } figcaption { font-weight: 600; overflow-wrap: anywhere; }
svg text { font-size: 11px; fill: var(--faint); }
.axis { fill: none; stroke: var(--line); } .curve { fill: none; stroke: var(--good); stroke-width: 2; }
h3 { font-size: 1rem; margin-bottom: 0; overflow-wrap: anywhere; } h3 + p { margin: .2rem 0; }
.command { user-select: all; margin: .4rem 0; }
)css";

std::string amount(u64 number) {
  const auto value = static_cast<double>(number);
  if (number >= 1'000'000) return std::format("{:.1f}M", value / 1e6);
  return number >= 100'000 ? std::format("{:.0f}k", value / 1e3) : std::to_string(number);
}

// Quotes and backslashes stay as they are, so that a command can be pasted.
std::string shown(const std::string& text) {
  std::string rest = text;
  std::erase_if(rest, [](char letter) { return letter == '"' || letter == '\\'; });
  return printable(rest) == rest ? text : quote(text);
}

std::string facts_of(const Find& find) {
  return std::format("{}, {}, {} (first {})", printable(find.target), counted(find.hits, "hit"),
                     counted(find.size, "byte"), find.original_size);
}

std::string chart(const std::string& name, const Tally& tally) {
  constexpr double kLeft = 44;
  constexpr double kTop = 8;
  constexpr double kWidth = 290;
  constexpr double kHeight = 110;
  u64 least = tally.coverage;
  u64 most = tally.coverage;
  for (const auto& [seconds, coverage] : tally.curve) {
    least = std::min(least, coverage);
    most = std::max(most, coverage);
  }
  if (least == most) least = 0;
  std::string steps;
  for (const auto& [seconds, coverage] : tally.curve) {
    const double x = kLeft + kWidth * seconds / std::max(tally.seconds, 1e-3);
    const double y = kTop + kHeight * static_cast<double>(most - coverage) /
                                static_cast<double>(std::max<u64>(most - least, 1));
    steps +=
        steps.empty() ? std::format("M{:.1f} {:.1f}", x, y) : std::format("H{:.1f}V{:.1f}", x, y);
  }
  if (!steps.empty()) steps += std::format("H{}", kLeft + kWidth);
  return std::format(R"(<figure><figcaption>{0} <span class="faint">{1}</span></figcaption>
<svg viewBox="0 0 340 136" role="img" aria-label="{1} of {0} over time">
<path class="axis" d="M44 8V118H334"/><path class="curve" d="{2}"/>
<text x="39" y="13" text-anchor="end">{3}</text><text x="39" y="120" text-anchor="end">{4}</text>
<text x="44" y="133">0</text><text x="334" y="133" text-anchor="end">{5}</text></svg></figure>
)",
                     as_markup(name), as_markup(tally.unit), steps, most, least,
                     duration_text(tally.seconds));
}

std::string finds_section(const Ledger& ledger, bool fixed, std::string_view heading) {
  std::string html;
  for (const Find& find : ledger.finds) {
    if (find.fixed != fixed) continue;
    html +=
        std::format(R"(<h3 class="{}">{}</h3>
<p class="faint">{}, found after {}</p>
<pre class="command">{}</pre>
)",
                    fixed ? "good" : "bad", as_markup(find.signature()), as_markup(facts_of(find)),
                    duration_text(find.found_after), as_markup(find.command));
    if (find.symptom.details.empty()) continue;
    html += std::format("<details><summary>What happened</summary><pre>{}</pre></details>\n",
                        as_markup(find.symptom.details));
  }
  if (html.empty()) return {};
  return std::format("<h2>{}</h2>\n<p>Run the commands in <code>{}</code>.</p>\n{}", heading,
                     as_markup(ledger.directory), html);
}

std::string targets_section(const Ledger& ledger) {
  std::string rows;
  std::string remarks;
  std::string charts;
  for (const auto& [name, tally] : ledger.targets) {
    const auto finds = std::ranges::count_if(ledger.finds, [&target = name](const Find& find) {
      return find.target == target && !find.fixed;
    });
    rows += std::format("<tr><td>{}<td>{}<td>{}<td>{:.0f}<td>{} {}<td>{}<td>{}</tr>\n",
                        as_markup(name), duration_text(tally.cpu_seconds), amount(tally.runs),
                        static_cast<double>(tally.runs) / std::max(tally.cpu_seconds, 1e-3),
                        tally.coverage, as_markup(tally.unit), tally.corpus, finds);
    if (!tally.remark.empty()) remarks += "<p>" + as_markup(tally.remark) + "</p>\n";
    charts += chart(name, tally);
  }
  return std::format(R"(<h2>Targets</h2>
<table><tr><th>target<th>CPU time<th>runs<th>a second<th>coverage<th>corpus<th>finds</tr>
{}</table>
{}<h2>Coverage over time</h2>
<div class="charts">
{}</div>
)",
                     rows, remarks, charts);
}

}  // namespace

std::string duration_text(double seconds) {
  const auto whole = static_cast<u64>(std::clamp(seconds, 0.0, 1e15));
  if (whole >= 3600) return std::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
  return whole >= 60 ? std::format("{} min {:02} s", whole / 60, whole % 60)
                     : std::format("{:.1f} s", seconds);
}

std::string headline(const Ledger& ledger) {
  const Tally total = ledger.total();
  return std::format("{} in {} runs and {} of CPU time", counted(ledger.open_finds(), "find"),
                     amount(total.runs), duration_text(total.cpu_seconds));
}

std::string report_page(const Ledger& ledger) {
  double last_find = 0;
  for (const Find& find : ledger.finds) last_find = std::max(last_find, find.found_after);
  std::string lead = std::format(R"(<p><strong class="{}">{}.</strong>)",
                                 ledger.open_finds() == 0 ? "good" : "bad", headline(ledger));
  if (!ledger.finds.empty())
    lead +=
        " Nothing new in the last " + duration_text(ledger.total().cpu_seconds - last_find) + ".";
  return harness::html_page("Fuzzing report",
                            lead + "</p>\n" + finds_section(ledger, false, "Finds") +
                                targets_section(ledger) +
                                finds_section(ledger, true, "Fixed since they were found"),
                            kStyle);
}

std::string report_text(const Ledger& ledger) {
  std::string text;
  for (const Find& find : ledger.finds) {
    if (find.fixed) continue;
    text += std::format("{}\n  {}\n  {}\n\n", shown(find.signature()), facts_of(find),
                        shown(find.command));
  }
  for (const Find& find : ledger.finds) {
    if (find.fixed) text += std::format("fixed: {}\n", shown(find.signature()));
  }
  for (const auto& [name, tally] : ledger.targets) {
    if (!tally.remark.empty()) text += shown(tally.remark) + '\n';
  }
  return text + headline(ledger) + ".\n";
}

}  // namespace perfref::fuzz
