#pragma once

#include "geometry/rings.hpp"

/// An edge whose ends are over 180 degrees of longitude apart goes the short way, across the antimeridian. Servers
/// would draw it the long way, so it is cut there. A ring may be a wide box, so there it takes 350 degrees; and an
/// edge that is part of the map's frame, as in Antarctica's outline, does run from one side to the other.
namespace osmdex {

bool crosses_antimeridian(Points path);

/// Adds a path without repeated points as one or more lines, or as a point if it has only one.
void add_line(Points path, Shape& shape);

/// Rings that enclose the same area and do not cross. Rings that go round a pole are closed over it.
std::vector<Chain> cut_rings_at_antimeridian(std::vector<Chain> rings, std::vector<Cut>& cuts);

} // namespace osmdex
