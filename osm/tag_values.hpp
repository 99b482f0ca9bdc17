#pragma once

#include <optional>
#include <string_view>
#include <vector>

/// Numbers and lists in tag values. docs/filters.md gives the rules.
namespace osmdex {

/// The number in a value, in the unit that OSM takes for the key where none is written.
std::optional<double> number_in(std::string_view key, std::string_view value);

/// The items of a `;` list, without the spaces around them and without empty ones.
std::vector<std::string_view> items_in(std::string_view value);

} // namespace osmdex
