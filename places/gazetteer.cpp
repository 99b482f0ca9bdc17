#include "places/gazetteer.hpp"

#include "geometry/distance.hpp"

namespace osmdex {
namespace {

constexpr unsigned tile_shift = 19; // about 6 km

Box tile_around(Location point) {
    const auto first = [](int32_t value, int32_t most) { return std::max(value >> tile_shift << tile_shift, -most); };
    const auto last = [](int32_t value, int32_t most) { return std::min(value | ((1 << tile_shift) - 1), most); };
    return {{first(point.x, Location::max_x), first(point.y, Location::max_y)},
            {last(point.x, Location::max_x), last(point.y, Location::max_y)}};
}

} // namespace

int64_t Gazetteer::tile_of(Location point) {
    int64_t tile = 0;
    for (unsigned bit = 31; bit >= tile_shift; --bit) {
        tile =
            4 * tile + 2 * (static_cast<uint32_t>(point.x) >> bit & 1U) + (static_cast<uint32_t>(point.y) >> bit & 1U);
    }
    return tile;
}

void Gazetteer::count_bytes(uint64_t bytes) {
    // What one tile needs must fit, or each point would build it anew.
    constexpr uint64_t least_budget = 32U << 20U;
    m_bytes += bytes;
    if (m_bytes > std::max(memory_budget().gazetteer(), least_budget)) {
        m_landmarks.clear();
        m_borders.clear();
        m_tiles.clear();
        m_bytes = 0;
    }
}

LandmarkPtr Gazetteer::landmark(ObjectId object, PlaceReader& reader) {
    if (const std::scoped_lock lock(m_mutex); m_landmarks.contains(object)) {
        return m_landmarks.at(object);
    }
    // Not under the lock, so now and then two threads build the same one.
    const Object* found = reader.find(object);
    LandmarkPtr built = found != nullptr ? reader.landmark_of(*found) : nullptr;
    const std::scoped_lock lock(m_mutex);
    count_bytes(built ? 1000 + (built->outline ? built->outline->bytes() : 0) : 80);
    return m_landmarks.try_emplace(object, std::move(built)).first->second;
}

Gazetteer::Landmarks Gazetteer::find(const PlaceSet& set, std::span<const Box> boxes, PlaceReader& reader) {
    Landmarks found;
    for (const ObjectId object : reader.source().find(set, boxes)) {
        if (LandmarkPtr one = landmark(object, reader); one && one->is_node() == (set == PlaceSet::nodes())) {
            found.push_back(std::move(one));
        }
    }
    return found;
}

std::shared_ptr<const Gazetteer::Landmarks> Gazetteer::around(Location point, PlaceReader& reader) {
    const int64_t number = tile_of(point);
    if (const std::scoped_lock lock(m_mutex); m_tiles.contains(number)) {
        return m_tiles.at(number);
    }
    const Box tile = tile_around(point);
    Landmarks near = find(PlaceSet::nodes(), boxes_around(tile, 1.1 * furthest_reach), reader);
    near.append_range(find(PlaceSet::areas(), {&tile, 1}, reader));
    std::erase_if(near, [&](const LandmarkPtr& one) {
        return std::ranges::none_of(one->boxes, [&](const Box& box) { return box.intersects(tile); });
    });
    // Not by size: that changes with each node of a border, and would change addresses far from it.
    std::ranges::stable_sort(near, {},
                             [](const LandmarkPtr& one) { return std::pair(one->facts.layer, -one->facts.level); });
    const std::scoped_lock lock(m_mutex);
    count_bytes(100 + near.size() * sizeof(LandmarkPtr));
    return m_tiles[number] = std::make_shared<const Landmarks>(std::move(near));
}

LandmarkPtr Gazetteer::border_around(const Landmark& node, PlaceReader& reader) {
    if (const std::scoped_lock lock(m_mutex); m_borders.contains(node.object.id)) {
        return m_borders.at(node.object.id);
    }
    const auto near = around(node.facts.point, reader);
    const auto border = std::ranges::find_if(
        *near, [&](const LandmarkPtr& one) { return one->stops_nodes() && one->contains(node.facts.point); });
    const std::scoped_lock lock(m_mutex);
    return m_borders[node.object.id] = border != near->end() ? *border : nullptr;
}

} // namespace osmdex
