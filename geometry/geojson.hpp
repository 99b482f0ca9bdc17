#pragma once

#include "geometry/shape.hpp"

namespace osmdex {

/// Documents use the lower-case type names that Elasticsearch has always taken; GeoJSON has its own.
enum class TypeNames { geojson, lower_case };

/// Writes `[lon,lat]`.
Text& operator<<(Text& out, Location location);

/// Writes a GeoJSON geometry, or `null` for an empty shape.
void write_geometry(const Shape& shape, TypeNames names, Text& out);

/// The same geometry as well-known text; empty for an empty shape.
std::string as_wkt(const Shape& shape);

} // namespace osmdex
