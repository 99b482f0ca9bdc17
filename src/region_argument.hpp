#pragma once

#include "geometry/region.hpp"

namespace osmdex {

/// The JSON in a file, on standard input for `-`, or in the argument itself.
Json read_json_argument(const std::string& argument);

/// `W,S,E,N`, or GeoJSON as for `read_json_argument`.
Region read_region_argument(const std::string& argument);

} // namespace osmdex
