#pragma once

#include "geometry/shape.hpp"

namespace osmdex {

/// The polygons of `area`, grown by `units` of 1e-7 degrees as far as the edges of the world.
Shape with_margin(const Shape& area, int units);

/// The same area with more points along its long edges. The edges of a user's area are straight in degrees, while
/// measures take the shortest way over the globe; for short edges the two agree.
Shape with_short_edges(const Shape& area);

} // namespace osmdex
