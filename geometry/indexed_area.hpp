#pragma once

#include "geometry/shape.hpp"

namespace osmdex {

/// Polygons that are asked about very many points. Unlike a Region, threads may share one.
class IndexedArea {
public:
    /// Takes the shape's rings.
    explicit IndexedArea(const Shape& shape);

    /// A point on the border between two areas lies in just one of them.
    bool contains(Location point) const;

    /// Boxes around all the points that only one of the two contains.
    std::vector<Box> differences(const IndexedArea& other) const;

    size_t bytes() const { return m_edges.size() * sizeof(Edge) + m_by_strip.size() * sizeof(uint32_t); }

private:
    using Edge = std::pair<Location, Location>; ///< the lower end first

    size_t strip_of(int32_t y) const { return (int64_t{y} - m_box.min.y) / m_strip_height; }

    Box m_box;
    std::vector<Edge> m_edges;
    int64_t m_strip_height = 1;
    /// The numbers of the edges that reach into each strip of latitude, and where each strip begins in that list.
    std::vector<uint32_t> m_by_strip;
    std::vector<uint32_t> m_starts;
};

} // namespace osmdex
