#pragma once

#include "osm/object.hpp"

namespace osmdex {

/// As much of a node's version as its ways and relations need. It takes a fifth of the room of an Object.
struct NodeVersion {
    uint32_t time = 0;
    uint32_t commit = 0;
    uint32_t changeset = 0;
    uint32_t uid = 0;
    Location location; ///< unknown once deleted

    static NodeVersion of(const Object& node) {
        return {node.time, node.commit, node.changeset, node.uid,
                node.state == State::deleted ? Location{} : node.location};
    }
};

/// All known versions of one node, oldest first.
using NodeTrack = std::span<const NodeVersion>;

} // namespace osmdex
