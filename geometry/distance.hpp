#pragma once

#include "geometry/shape.hpp"

namespace osmdex {

/// The metres on the WGS84 ellipsoid to the nearest point of a shape: 0 inside a polygon, infinite if it is empty.
double distance_to(const Shape& shape, Location from);

/// One box, or more at the antimeridian, around all that lies within `metres` of `inner`.
std::vector<Box> boxes_around(const Box& inner, double metres);

} // namespace osmdex
