#pragma once

#include "base/context.hpp"
#include "base/scratch.hpp"
#include "osm/dataset.hpp"

#include <map>
#include <shared_mutex>

namespace osmdex {

/// As much of a node's version as its ways and relations need.
struct NodeVersion {
    uint32_t time = 0;
    uint32_t commit = 0;
    uint32_t changeset = 0;
    uint32_t uid = 0;
    Location location; ///< unknown once deleted
};

/// Every version of any node, by id. A block is decoded when first needed and kept, in scratch space, so that a
/// small question reads little and a large one nothing twice. Threads may share one.
class NodeTracks {
public:
    explicit NodeTracks(const Dataset& data);

    /// Oldest first, as far as that commit. The result lives as long as this.
    std::span<const NodeVersion> find(Id id, uint32_t commit) const;

private:
    struct Decoded {
        Id first = 0;
        Id last = 0;
        std::span<const Id> ids;
        std::span<const uint32_t> starts; ///< of each id's versions, and their end
        std::span<const NodeVersion> versions;
    };
    const Decoded& block_for(Id id) const;

    const Dataset& m_data;
    uint64_t m_serial;
    mutable std::shared_mutex m_mutex;
    mutable std::map<Id, Decoded> m_blocks;
    mutable ScratchArena m_arena{memory_budget().node_tracks()};
};

} // namespace osmdex
