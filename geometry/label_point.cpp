#include "geometry/label_point.hpp"

#include "geometry/geos.hpp"

#include <cmath>

namespace osmdex {
namespace {

struct Offset {
    Offset(Location from, Location to) : x(static_cast<double>(to.x) - from.x), y(static_cast<double>(to.y) - from.y) {}

    double length() const { return std::sqrt(x * x + y * y); }

    double x;
    double y;
};

/// Counts the edges that a ray to the east crosses.
bool is_inside_polygons(const Shape& shape, Location point) {
    bool is_inside = false;
    for (const Part& part : shape.parts) {
        for (uint32_t i = part.begin + 1; part.is_ring() && i < part.end; ++i) {
            const Offset a(point, shape.points[i - 1]);
            const Offset b(point, shape.points[i]);
            if ((a.y > 0) != (b.y > 0) && (a.x * b.y - b.x * a.y > 0) == (b.y > 0)) {
                is_inside = !is_inside;
            }
        }
    }
    return is_inside;
}

/// As far as rounding to the grid allows.
bool is_on_edge(Location from, Location to, Location point) {
    const Offset edge(from, to);
    const Offset offset(from, point);
    const double along = edge.x * offset.x + edge.y * offset.y;
    const double length = edge.length();
    return along >= 0 && along <= length * length && std::abs(edge.x * offset.y - edge.y * offset.x) <= 0.75 * length;
}

Location point_in_polygons(const Shape& shape) {
    std::vector<geos::Geometry> polygons = geos::pieces_of(shape);
    std::erase_if(polygons, [](const geos::Geometry& piece) {
        return GEOSGeom_getDimensions_r(geos::context(), piece.get()) < 2;
    });
    const auto all = geos::collect(GEOS_MULTIPOLYGON, std::move(polygons));
    Shape found;
    geos::append(*geos::own(GEOSPointOnSurface_r(geos::context(), all.get())), found);
    // Rounding to the grid can move the point out of a sliver.
    const bool is_usable = !found.empty() && is_inside_polygons(shape, found.points[0]);
    return is_usable ? found.points[0] : shape.points[std::ranges::find_if(shape.parts, &Part::is_ring)->begin];
}

Location middle_of(Points line, double length) {
    double left = length / 2;
    for (size_t i = 1; i < line.size(); ++i) {
        const Offset edge(line[i - 1], line[i]);
        if (left < edge.length()) {
            const double share = left / edge.length();
            return {static_cast<int32_t>(std::lrint(line[i - 1].x + share * edge.x)),
                    static_cast<int32_t>(std::lrint(line[i - 1].y + share * edge.y))};
        }
        left -= edge.length();
    }
    return line.back();
}

} // namespace

Location label_point(const Shape& shape, Location centre) {
    if (std::ranges::any_of(shape.parts, &Part::is_ring)) {
        return is_inside_polygons(shape, centre) ? centre : point_in_polygons(shape);
    }
    Points longest;
    double longest_length = -1;
    for (const Part& part : shape.parts) {
        const Points path = shape.points_of(part);
        double length = 0;
        for (size_t i = 0; i < path.size(); ++i) {
            if (path[i] == centre || (i > 0 && is_on_edge(path[i - 1], path[i], centre))) {
                return centre;
            }
            length += i > 0 ? Offset(path[i - 1], path[i]).length() : 0;
        }
        if (length > longest_length) {
            longest = path;
            longest_length = length;
        }
    }
    return longest.empty() ? centre : middle_of(longest, longest_length);
}

} // namespace osmdex
