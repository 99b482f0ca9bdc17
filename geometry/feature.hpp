#pragma once

#include "geometry/measures.hpp"

#include <optional>

namespace osmdex {

/// An object as a query finds it. It has its tags and metadata, and no list of members.
struct Feature {
    Object object;
    Shape shape;
    Measures measures;
    Location centroid;
    std::optional<double> distance; ///< in metres, from the point that was asked about
};

} // namespace osmdex
