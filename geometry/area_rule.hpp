#pragma once

#include "geometry/shape.hpp"

namespace osmdex {

inline bool is_closed_way(const Object& object) {
    return object.nodes.size() >= 4 && object.nodes.front() == object.nodes.back();
}

/// What an object is meant to be, from its own version alone: the one rule for which ways and relations are areas.
Kind mapped_kind(const Object& object);

} // namespace osmdex
