#pragma once

#include "osm/dataset.hpp"
#include "osm/id_map.hpp"
#include "osm/members.hpp"

#include <functional>

namespace osmdex {

/// The latest location of every node, and the latest version of every way in a relation, for building all the
/// shapes of a dataset. It lives in scratch space.
class MemberIndex {
public:
    /// Reads `data` once. `also` sees each block on the way, on any thread.
    MemberIndex(const Dataset& data, const std::function<void(std::span<const Object>)>& also);

    /// One thread's view.
    class Reader : public Members {
    public:
        explicit Reader(const MemberIndex& index) : m_index(index) {}

        Location node(Id id) override {
            const Location* found = m_index.m_locations.find(id, m_node_hint);
            return found != nullptr ? *found : Location{};
        }

        const Object* way(Id id) override;

    private:
        const MemberIndex& m_index;
        IdMap<Location>::Hint m_node_hint;
        IdMap<uint64_t>::Hint m_way_hint;
        ObjectBuffer m_way;
    };

private:
    IdMap<Location> m_locations;
    IdMap<uint64_t> m_way_offsets;
    Scratch m_way_file;
    std::string_view m_ways;
};

} // namespace osmdex
