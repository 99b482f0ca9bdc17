#pragma once

#include "geometry/shape.hpp"

namespace osmdex {

/// A point on the shape: `centre` if that lies on it. Otherwise it is one well inside its polygons or, without any, the
/// middle of its longest line, or else its first point.
Location label_point(const Shape& shape, Location centre);

} // namespace osmdex
