#pragma once

#include "geometry/shape.hpp"

namespace osmdex {

inline bool is_closed_way(const Object& object) {
    return object.nodes.size() >= 4 && object.nodes.front() == object.nodes.back();
}

/// The kind of geometry that an object was mapped as, judged without looking up its members. This is the only rule for
/// which ways and relations are areas.
Kind mapped_kind(const Object& object);

/// Whether it is a route, or a relation of routes.
bool is_route(const Object& object);

} // namespace osmdex
