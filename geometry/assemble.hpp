#pragma once

#include "geometry/rings.hpp"

namespace osmdex {

enum class Boundary { complete, has_gaps };

/// Adds the valid polygons that `chains` enclose to `shape`, and marks it if that took a repair. Inside is what
/// an odd number of rings surround, whatever the roles say. What encloses nothing is added as lines.
void assemble_area(std::vector<Chain> chains, Boundary boundary, Shape& shape);

} // namespace osmdex
