#pragma once

#include "base/json.hpp"
#include "geometry/shape.hpp"

namespace osmdex {

struct GeoJsonShape {
    Shape shape;
    std::string doubt; ///< how the writer may have meant something else; empty if there is no sign of that
};

/// The union of all in a GeoJSON geometry, feature or collection, with its polygons made valid. Type names may be in
/// any case. Edges are straight in degrees however long they are, as RFC 7946 has it. Longitudes may count on past 180,
/// as those of web maps do; what lies there is moved onto the map.
///
/// Throws Error for what is not GeoJSON, and for a ring that looks as if it was meant to cross the antimeridian.
GeoJsonShape read_geojson_shape(const Json& geojson);

} // namespace osmdex
