#include "geometry/indexed_area.hpp"

#include <map>
#include <numeric>

namespace osmdex {

IndexedArea::IndexedArea(const Shape& shape) : m_box(bounds(shape.points)) {
    int64_t total_height = 0;
    for (const Part& part : shape.parts) {
        const Points ring = shape.points_of(part);
        for (size_t i = 1; part.is_ring() && i < ring.size(); ++i) {
            const bool rises = std::pair(ring[i - 1].y, ring[i - 1].x) < std::pair(ring[i].y, ring[i].x);
            m_edges.push_back(rises ? Edge{ring[i - 1], ring[i]} : Edge{ring[i], ring[i - 1]});
            total_height += int64_t{m_edges.back().second.y} - m_edges.back().first.y;
        }
    }
    if (m_edges.empty()) {
        m_box = {};
        return;
    }
    // With strips this high, an edge reaches into two of them on average, and there are no more strips than edges.
    const int64_t height = int64_t{m_box.max.y} - m_box.min.y;
    m_strip_height = std::max(total_height, height) / std::ssize(m_edges) + 1;
    m_starts.resize(strip_of(m_box.max.y) + 2);
    for (const auto& [low, high] : m_edges) {
        for (size_t strip = strip_of(low.y); strip <= strip_of(high.y); ++strip) {
            ++m_starts[strip];
        }
    }
    std::partial_sum(m_starts.begin(), m_starts.end(), m_starts.begin());
    m_by_strip.resize(m_starts.back());
    for (uint32_t number = 0; const auto& [low, high] : m_edges) {
        for (size_t strip = strip_of(low.y); strip <= strip_of(high.y); ++strip) {
            m_by_strip[--m_starts[strip]] = number;
        }
        ++number;
    }
}

bool IndexedArea::contains(Location point) const {
    if (!m_box.contains(point)) {
        return false;
    }
    bool is_inside = false;
    const size_t strip = strip_of(point.y);
    for (uint32_t i = m_starts[strip]; i < m_starts[strip + 1]; ++i) {
        const auto& [low, high] = m_edges[m_by_strip[i]];
        // It counts the edges east of the point. The products fit, as x spans under 2^32 and y under 2^31.
        if (low.y <= point.y && point.y < high.y &&
            (int64_t{high.x} - low.x) * (int64_t{point.y} - low.y) >
                (int64_t{point.x} - low.x) * (int64_t{high.y} - low.y)) {
            is_inside = !is_inside;
        }
    }
    return is_inside;
}

// The edges that only one of the two has form loops, and only what lies in those has changed sides.
std::vector<Box> IndexedArea::differences(const IndexedArea& other) const {
    std::array sorted{m_edges, other.m_edges};
    std::ranges::sort(sorted[0]);
    std::ranges::sort(sorted[1]);
    std::vector<Edge> changed;
    std::ranges::set_symmetric_difference(sorted[0], sorted[1], std::back_inserter(changed));
    std::multimap<Location, Location> neighbours;
    for (const auto& [low, high] : changed) {
        neighbours.insert({{low, high}, {high, low}});
    }
    std::vector<Box> boxes;
    while (!neighbours.empty()) {
        Box& loop = boxes.emplace_back();
        for (std::vector waiting{neighbours.begin()->first}; !waiting.empty();) {
            const Location point = waiting.back();
            waiting.pop_back();
            loop.extend(point);
            while (const auto next = neighbours.extract(point)) {
                waiting.push_back(next.mapped());
            }
        }
    }
    return boxes;
}

} // namespace osmdex
