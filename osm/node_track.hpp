#pragma once

#include "osm/object.hpp"

namespace osmdex {

/// As much of a node's version as its ways and relations need. It takes a fifth of the room of an Object.
struct NodeVersion {
    uint32_t time = 0;
    uint32_t commit : 30 = 0;
    bool is_deleted : 1 = false;
    bool is_local : 1 = false;
    uint32_t changeset = 0;
    uint32_t uid = 0;
    Location location; ///< unknown once deleted

    static NodeVersion of(const Object& node) {
        const bool deleted = node.state == State::deleted;
        return {node.time,
                node.commit,
                deleted,
                is_local_edit(node),
                node.changeset,
                node.uid,
                deleted ? Location{} : node.location};
    }
};

inline bool is_local_edit(const NodeVersion& version) {
    return version.is_local;
}

/// All known versions of one node, oldest first.
using NodeTrack = std::span<const NodeVersion>;

} // namespace osmdex
