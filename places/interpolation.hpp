#pragma once

#include "geometry/shape.hpp"

namespace osmdex {

/// The numbers and places of the houses between those at the two ends of a path. `rule` is the value of
/// `addr:interpolation`. There are none where the rule and the numbers do not fit together.
std::vector<std::pair<std::string, Location>> interpolated_houses(std::string_view rule, std::string_view first,
                                                                  std::string_view last, Points path);

/// The point that lies that share of the way along a path.
Location point_along(Points path, double share);

} // namespace osmdex
