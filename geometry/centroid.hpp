#pragma once

#include "geometry/shape.hpp"

namespace osmdex {

/// The planar centroid of the shape's polygons or, without any, of its lines or else its points. Parts on both
/// sides of the antimeridian are averaged the short way round. Unknown for an empty shape.
Location centroid(const Shape& shape);

} // namespace osmdex
