#pragma once

#include "osm/id_map.hpp"
#include "osm/node_track.hpp"
#include "osm/object_buffer.hpp"

#include <functional>

/// A job that goes through all the ways of a large dataset needs more nodes than the cache can hold, and would decode
/// each block many times. For such a job, an ObjectReader takes members from one of these tables. They are made in one
/// pass, and lie in scratch space.
namespace osmdex {

class Dataset;

/// Where every node is now, and the latest version of every way that is in a relation.
class LatestMembers {
public:
    /// `also` sees each block on the way, on any thread.
    LatestMembers(const Dataset& data, const std::function<void(std::span<const Object>)>& also);

    /// What one thread keeps between its look-ups.
    struct Workspace {
        IdMap<Location>::Hint node_hint;
        IdMap<uint64_t>::Hint way_hint;
        ObjectBuffer way;
    };

    Location location(Id node, Workspace& workspace) const {
        const Location* found = m_locations.find(node, workspace.node_hint);
        return found != nullptr ? *found : Location{};
    }

    /// The result holds until the next call.
    const Object* way(Id id, Workspace& workspace) const;

private:
    IdMap<Location> m_locations;
    IdMap<uint64_t> m_way_offsets;
    Scratch m_way_file;
    std::string_view m_ways;
};

/// The track of every node.
class TrackTable {
    struct Range {
        uint64_t first : 40;
        uint64_t count : 24;
    };

public:
    using Hint = IdMap<Range>::Hint;

    explicit TrackTable(const Dataset& data);

    NodeTrack find(Id node, Hint& hint) const {
        const Range* range = m_ranges.find(node, hint);
        return range != nullptr ? m_versions.subspan(range->first, range->count) : NodeTrack();
    }

private:
    IdMap<Range> m_ranges;
    ScratchArray<NodeVersion> m_version_file;
    std::span<const NodeVersion> m_versions;
};

} // namespace osmdex
