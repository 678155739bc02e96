#include "perfref/base/formatted.h"

namespace perfref {

std::string formatted_from(std::string_view pattern, std::format_args arguments) {
  return std::vformat(pattern, arguments);
}

}  // namespace perfref
