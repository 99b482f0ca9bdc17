#pragma once

#include "osm/object.hpp"

namespace osmdex {

// The objects that place search must find by where they are. A store files them apart, so a change to these rules
// changes its format.

/// A named `place` node, or a way or relation that may outline a town, a country or a postcode.
inline bool is_landmark(const Object& object) {
    const auto boundary = object.tag("boundary");
    if (object.type == Type::node) {
        return object.tag("place") && object.tag("name");
    }
    const bool may_be_area =
        object.type == Type::relation || (object.nodes.size() > 3 && object.nodes.front() == object.nodes.back());
    return may_be_area &&
           (boundary == "postal_code" || (object.tag("name") && (boundary == "administrative" || object.tag("place"))));
}

/// The name of a way that is likely one piece of a longer street, river or railway; else empty.
inline std::string_view line_name(const Object& object) {
    const bool is_piece =
        object.type == Type::way && (object.tag("highway") || object.tag("waterway") || object.tag("railway"));
    return is_piece ? object.tag("name").value_or("") : "";
}

} // namespace osmdex
