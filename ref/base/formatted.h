// std::format, compiled once. Inline, it slows every build, and [[gnu::flatten]] would copy all of
// it into each fault's branch of a hot loop.
#pragma once

#include <format>
#include <string>
#include <string_view>

namespace perfref {

[[gnu::noinline]] std::string formatted_from(std::string_view pattern, std::format_args arguments);

template <class... Arguments>
std::string formatted(std::format_string<Arguments...> pattern, Arguments&&... arguments) {
  return formatted_from(pattern.get(), std::make_format_args(arguments...));
}

}  // namespace perfref
