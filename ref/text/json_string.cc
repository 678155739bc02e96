#include "perfref/text/json_string.h"

#include <nlohmann/json.hpp>

namespace perfref {

std::string to_json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
}

std::string through_json(std::string_view text) {
  return nlohmann::json::parse(to_json_string(text)).get<std::string>();
}

}  // namespace perfref
