#pragma once

#include "geometry/shape.hpp"

namespace osmdex {

/// Joins the shape's lines where their ends meet, turning them round as needed. Where there is a choice, it keeps to
/// the order of the parts. The length stays the same.
void join_lines(Shape& shape);

} // namespace osmdex
