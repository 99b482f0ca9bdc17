#pragma once

#include "geometry/shape.hpp"

/// Other forms of a shape. Each leaves its points alone.
namespace osmdex {

/// With as few vertices as keep it within `metres` of the shape. Polygons stay valid.
Shape simplified(const Shape& shape, double metres);

/// With its polygons grown by two centimetres, so that no hole touches another ring.
Shape with_rings_apart(const Shape& shape);

/// With its polygons cut into triangles, less those that are too thin for a server's grid.
Shape as_triangles(const Shape& shape);

/// With its rings as lines.
Shape as_outline(const Shape& shape);

} // namespace osmdex
