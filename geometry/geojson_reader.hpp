#pragma once

#include "base/json.hpp"
#include "geometry/shape.hpp"

namespace osmdex {

struct GeoJsonShape {
    Shape shape;
    std::string doubt; ///< a warning that the GeoJSON may not mean what its author intended; usually empty
};

/// Reads a GeoJSON geometry, feature or collection as the union of its geometries, with polygons made valid. Type names
/// may be in any case. Edges are straight in degrees however long they are, as RFC 7946 says. Longitudes may go past
/// 180, as those of web maps do: 190 is read as -170.
///
/// Throws Error for what is not GeoJSON, and for a ring that looks as if it was meant to cross the antimeridian.
GeoJsonShape read_geojson_shape(const Json& geojson);

} // namespace osmdex
