#include "corpus/harness/page.h"

#include <format>

namespace perfref::harness {
namespace {

constexpr std::string_view kStyle = R"css(
:root { color-scheme: light dark; --ink: #1c2128; --faint: #59636e; --line: #d1d9e0;
  --panel: #f6f8fa; --good: #1a7f37; --bad: #cf222e; --warn: #9a6700; }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e6edf3; --faint: #9198a1; --line: #3d444d; --panel: #1b2129;
    --good: #3fb950; --bad: #ff7b72; --warn: #d29922; }
}
body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); max-width: 72rem;
  margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.6rem; } h2 { font-size: 1.2rem; margin-top: 2rem; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .3rem .8rem; border-bottom: 1px solid var(--line); text-align: right; }
th:first-child, td:first-child { text-align: left; }
pre { background: var(--panel); padding: .6rem .8rem; border-radius: 6px; font-size: 13px;
  white-space: pre-wrap; overflow-wrap: anywhere; }
summary { cursor: pointer; }
.faint { color: var(--faint); } .good { color: var(--good); }
.bad { color: var(--bad); } .warn { color: var(--warn); }
)css";

}  // namespace

std::string html_page(std::string_view title, std::string_view body, std::string_view style) {
  return std::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{0}</title>
<style>{1}{2}</style>
</head>
<body>
<h1>{0}</h1>
{3}</body>
</html>
)",
                     as_markup(title), kStyle, style, body);
}

}  // namespace perfref::harness
