#pragma once

#include "geometry/shape.hpp"

namespace osmdex {

/// Reads the polygon filter format of Osmosis, in which Geofabrik and others give their extracts' areas. Throws Error,
/// which names the line.
Shape read_poly_shape(std::string_view text);

} // namespace osmdex
