#pragma once

#include "geometry/region.hpp"
#include "osm/dataset.hpp"

#include <variant>

namespace osmdex {

/// Gives an object's shape, or an empty one if the data lacks the object.
using ShapeFinder = std::function<Shape(ObjectId)>;

/// Finds the latest shapes in `data`, which must outlive it.
ShapeFinder shapes_in(const Dataset& data);

/// A region as the user gave it: itself, or as an OSM object whose shape is yet to be found in the data.
struct RegionChoice {
    std::variant<Region, ObjectId> given;

    /// Throws if the object is missing.
    Region region(const ShapeFinder& find) const;
    /// Throws too unless it is whole polygons.
    Region area(const ShapeFinder& find) const;
};

} // namespace osmdex
