#pragma once

#include "pipeline/region_choice.hpp"

#include <map>

namespace osmdex {

/// `W,S,E,N`, an object such as `relation/62422`, GeoJSON text, or a file of GeoJSON or in the .poly format. `-` is
/// standard input.
RegionChoice read_region_argument(const std::string& argument);

/// The same, for an option that needs polygons.
RegionChoice read_area_argument(const std::string& argument);

/// The features of GeoJSON, each by its `id` or `name` property, its id, or as `boundary1` and so on. If names
/// repeat, all go by their ids. A .poly file is one boundary.
std::map<std::string, Region> read_boundaries(const std::string& argument);

/// From `LON,LAT`. Throws UsageError.
Location parse_point(const std::string& text);

} // namespace osmdex
