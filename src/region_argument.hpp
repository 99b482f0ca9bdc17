#pragma once

#include "geometry/region.hpp"

#include <map>

namespace osmdex {

/// The JSON in a file, on standard input for `-`, or in the argument itself.
Json read_json_argument(const std::string& argument);

/// `W,S,E,N`, or GeoJSON as for `read_json_argument`.
Region read_region_argument(const std::string& argument);

/// The same, for an option that needs polygons.
Region read_area_argument(const std::string& argument);

/// The features of GeoJSON, each by its `id` or `name` property, its id, or as `boundary1` and so on. If names
/// repeat, all go by their ids.
std::map<std::string, Region> read_boundaries(const std::string& argument);

} // namespace osmdex
