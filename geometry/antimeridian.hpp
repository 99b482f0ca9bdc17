#pragma once

#include "geometry/rings.hpp"

/// Whether an edge of the path crosses the antimeridian. An edge whose ends are over 180 degrees of longitude apart, as
/// from 179 to -179, goes the short way. Servers would draw it the long way, so it must be cut.
///
/// Closed rings have two exceptions. A ring may be a wide box, as from -100 to 100, so its edge crosses only if the
/// ends are at least 350 degrees apart. And an edge that follows the map's frame, as the bottom of Antarctica's outline
/// does, really runs from one side of the map to the other.
namespace osmdex {

bool crosses_antimeridian(Points path);

/// Adds a path without repeated points as one or more lines, or as a point if it has only one.
void add_line(Points path, Shape& shape);

/// Returns rings that enclose the same area without crossing the antimeridian, and adds each cut to `cuts`. A ring that
/// goes round a pole is closed along the map's edge at that pole.
std::vector<Chain> cut_rings_at_antimeridian(std::vector<Chain> rings, std::vector<Cut>& cuts);

} // namespace osmdex
