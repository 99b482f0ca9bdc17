#pragma once

#include "filter/filter.hpp"
#include "history/node_tracks.hpp"
#include "history/timeline.hpp"
#include "osm/object_cache.hpp"

#include <set>
#include <unordered_map>

namespace osmdex {

/// What the commits after one brought to an object and its members.
struct News {
    uint32_t after = 0;
    std::set<uint32_t> commits = {};
    uint32_t earliest = UINT32_MAX;
};

/// Merges an object's versions with those of its members into steps. Each thread uses its own.
class Tracker {
public:
    struct Bounds {
        uint32_t floor = 0; ///< all that happened up to then becomes one step
        uint32_t commit = UINT32_MAX;
        News* news = nullptr;
    };

    Tracker(const NodeTracks& nodes, Bounds bounds) : m_nodes(nodes), m_bounds(bounds) {}

    /// Fills in the steps and the box.
    void track(Timeline& timeline, const Filter& filter, ObjectFinder& ways);

private:
    /// The time in which one version holds.
    struct Tenure {
        uint32_t start;
        int64_t end;
    };
    struct Move {
        uint32_t time;
        uint32_t position;
        const NodeVersion* node;
    };

    template <typename Matches>
    void follow(Versions versions, Matches matches, std::vector<Step>& steps);
    void follow_way(const Object& way, Step step, Tenure tenure, std::vector<Step>& steps);
    void follow_relation(const Object& relation, Step step, Tenure tenure, std::vector<Step>& steps);
    const std::vector<Step>& steps_of(ObjectId member);
    uint64_t place(Location location);
    void note(uint32_t commit, uint32_t time) const;

    const NodeTracks& m_nodes;
    Bounds m_bounds;
    ObjectFinder* m_ways = nullptr;
    Box m_box;
    std::vector<uint64_t> m_path;
    std::vector<Move> m_moves;
    PerType<std::unordered_map<Id, std::vector<Step>>> m_members;
};

} // namespace osmdex
