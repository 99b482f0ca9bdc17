#pragma once

#include "osm/object.hpp"

namespace osmdex {

/// Finds the members of ways and relations as they stand at one moment. Each thread uses its own.
class Members {
public:
    virtual ~Members() = default;

    /// Unknown where the node is missing or deleted.
    virtual Location node(Id id) = 0;

    /// Null where the way is missing or deleted. The result holds until the next call.
    virtual const Object* way(Id id) = 0;

    /// Likewise, but the result holds while this does.
    virtual const Object* relation(Id id) = 0;
};

} // namespace osmdex
