#pragma once

#include "geometry/rings.hpp"

namespace osmdex {

enum class Boundary { complete, has_gaps };

/// Adds the valid polygons that `chains` enclose to `shape`, and marks the shape if that took a repair. A location is
/// inside if an odd number of rings surround it, whatever the members' roles say. Chains that enclose no area are added
/// as lines.
void assemble_area(std::vector<Chain> chains, Boundary boundary, Shape& shape);

} // namespace osmdex
