#pragma once

#include <map>
#include <random>
#include <string>
#include <utility>
#include <vector>

namespace osmdex::test {

enum class FeedKind { planet, geofabrik };

/// A small map under seeded random edits: moves, retagging, new members, deletes and undeletes. References may
/// dangle, as they do in an extract.
class RandomMap {
public:
    RandomMap(unsigned seed, FeedKind kind);

    /// The visible objects, as OPL.
    std::string opl() const;

    /// Makes a day's edits and returns its diff, as OPL. The first is for `day(1)`.
    std::string next_diff(int edits);

private:
    using Key = std::pair<int, int>; ///< Type and id, which is the order of a file.

    struct Version {
        int number = 0;
        bool visible = false;
        std::string metadata;
        std::string tags;
        std::string geometry;
    };

    int pick(int limit) { return static_cast<int>(m_random() % static_cast<unsigned>(limit)); }
    std::string random_geometry(Key key);
    void edit(Key key, double time);
    static std::string line(Key key, const Version& version);

    std::mt19937 m_random;
    FeedKind m_kind;
    int m_day = 0;
    std::map<Key, Version> m_objects;
    std::map<std::pair<Key, int>, std::string> m_overlap;
};

} // namespace osmdex::test
