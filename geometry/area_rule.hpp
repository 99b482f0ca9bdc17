#pragma once

#include "geometry/shape.hpp"

namespace osmdex {

/// What an object is meant to be, from its own version alone: the one rule for which ways and relations are areas.
Kind mapped_kind(const Object& object);

} // namespace osmdex
