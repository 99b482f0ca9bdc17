#pragma once

#include "geometry/shape.hpp"
#include "osm/properties.hpp"

namespace osmdex {

/// A feature collection with the data's credit, up to the opening bracket of its features.
std::string feature_collection_start();

/// Writes a GeoJSON feature. Its properties are the tags, and osmdex's own with an `@` before their names.
/// `more` is further properties, each followed by a comma.
void write_feature(const Object& object, const Shape& shape, Metadata metadata, Text& out, std::string_view more = {});

} // namespace osmdex
