#pragma once

#include "perfref/text/escape.h"

namespace perfref::harness {

// One HTML file that runs no script and loads nothing. The title is text, and the body is markup.
// The colours are the variables --ink, --faint, --line, --panel, --good, --bad and --warn.
std::string html_page(std::string_view title, std::string_view body, std::string_view style = {});

}  // namespace perfref::harness
