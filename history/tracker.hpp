#pragma once

#include "filter/filter.hpp"
#include "history/timeline.hpp"
#include "osm/object_reader.hpp"

#include <set>
#include <unordered_map>

namespace osmdex {

/// What has happened to an object and its members since the store's commit `after`: the later commits that added a
/// version, and the earliest time of those versions.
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

    explicit Tracker(Bounds bounds) : m_bounds(bounds) {}

    /// Fills in the steps and the box.
    void track(Timeline& timeline, const Filter& filter, ObjectReader& reader);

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
    NodeTrack track_of(Id node) const { return versions_up_to(m_reader->track(node), {m_bounds.commit}); }
    /// Returns the hash of a location, or 0 if it is unknown, and extends `m_box` to include it.
    uint64_t visit(Location location);
    /// Records a version in `m_bounds.news`, if news are wanted and its commit is later than `News::after`.
    void note_news(uint32_t commit, uint32_t time) const;

    Bounds m_bounds;
    ObjectReader* m_reader = nullptr;
    Box m_box;
    std::vector<uint64_t> m_path;
    std::vector<Move> m_moves;
    PerType<std::unordered_map<Id, std::vector<Step>>> m_members;
};

} // namespace osmdex
