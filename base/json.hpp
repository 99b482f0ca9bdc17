#pragma once

#include <nlohmann/json.hpp>

#include <string_view>

namespace osmdex {

using Json = nlohmann::json;

/// Parses `text`. Throws an Error that names `source` if it is not JSON or is nested over 100 deep.
Json parse_json(std::string_view text, std::string_view source);

/// The value at a JSON pointer such as `/error/type`, or null.
const Json& json_at(const Json& document, std::string_view pointer);

} // namespace osmdex
