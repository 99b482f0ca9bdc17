#pragma once

#include "support/documents.hpp"
#include "support/opl.hpp"

namespace osmdex::test {

// Reference answers from GEOS and GeographicLib, which share no code with the product's geometry.

/// The same set of points, whatever the order and direction of the parts.
testing::AssertionResult same_shape(const Json& shape, const std::string& wkt);

/// Valid, within the world, without repeated points, and with counter-clockwise shells.
testing::AssertionResult well_formed(const Json& shape);

bool geos_is_valid(const Json& shape);
LonLat geos_centroid(const Json& shape);

double geodesic_length_km(const Path& path);
double geodesic_area_km2(const Path& ring);

/// Within 1e-7 degrees.
testing::AssertionResult has_centroid(const Json& document, const LonLat& expected);

/// Within 1e-6 of each, plus GeographicLib's own round-off.
testing::AssertionResult has_measures(const Json& document, double length_km, double area_km2);

} // namespace osmdex::test
