#pragma once

#include "places/place_reader.hpp"
#include <mutex>

namespace osmdex {

/// The landmarks of some data as of one moment. It builds them when they are first needed, and forgets them all when
/// they fill its share of the memory, so it is quickest for points that are asked in the order of their tiles. Threads
/// may share one, each with its own reader of the same source.
class Gazetteer {
public:
    using Landmarks = std::vector<LandmarkPtr>;

    /// Points in the same tile have the same number, and most that follow each other lie close together.
    static int64_t tile_of(Location point);

    /// Null if the object is none.
    LandmarkPtr landmark(ObjectId object, PlaceReader& reader);

    /// Those of a set that may reach into the boxes, in the order of their ids.
    Landmarks find(const PlaceSet& set, std::span<const Box> boxes, PlaceReader& reader);

    /// All that may contain or reach the point, and some more. Of areas within each other, the inner come first.
    std::shared_ptr<const Landmarks> around(Location point, PlaceReader& reader);

    /// The innermost area around a node that stops its reach; null if there is none.
    LandmarkPtr border_around(const Landmark& node, PlaceReader& reader);

private:
    void count_bytes(uint64_t bytes);

    std::mutex m_mutex;
    std::map<ObjectId, LandmarkPtr> m_landmarks;
    std::unordered_map<Id, LandmarkPtr> m_borders;
    std::unordered_map<int64_t, std::shared_ptr<const Landmarks>> m_tiles;
    uint64_t m_bytes = 0;
};

} // namespace osmdex
