#pragma once

#include "geometry/shape.hpp"

namespace osmdex {

/// The polygons of `area`, grown by `units` of 1e-7 degrees as far as the edges of the world.
Shape with_margin(const Shape& area, int units);

} // namespace osmdex
