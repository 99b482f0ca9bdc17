#pragma once

#include "geometry/shape.hpp"

namespace osmdex {

/// In metres and square metres on the WGS84 ellipsoid, within a millionth of GeographicLib.
struct Measures {
    double length = 0;    ///< of lines
    double perimeter = 0; ///< of all rings
    double area = 0;      ///< holes taken out
};

Measures measure(const Shape& shape);

} // namespace osmdex
