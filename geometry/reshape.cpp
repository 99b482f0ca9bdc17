#include "geometry/reshape.hpp"

#include "geometry/geos.hpp"
#include "geometry/margin.hpp"

#include <cmath>

namespace osmdex {
namespace {

enum class Pieces { polygons, points_and_lines };

Shape only(const Shape& shape, Pieces wanted) {
    Shape kept{{}, {}, shape.kind, shape.issue};
    for (const Part& part : shape.parts) {
        if (part.is_ring() == (wanted == Pieces::polygons)) {
            kept.add(part.role, shape.points_of(part));
        }
    }
    return kept;
}

Shape with_polygons(const Shape& shape, const Shape& polygons) {
    Shape result = only(shape, Pieces::points_and_lines);
    for (const Part& part : polygons.parts) {
        result.add(part.role, polygons.points_of(part));
    }
    return result;
}

bool is_too_thin(Points triangle) {
    const Box box = bounds(triangle);
    const double longest_side =
        std::hypot(static_cast<double>(box.max.x) - box.min.x, static_cast<double>(box.max.y) - box.min.y);
    return std::abs(signed_area(triangle)) < 2 * longest_side;
}

} // namespace

Shape simplified(const Shape& shape, double metres) {
    constexpr double longest_degree = 111'700; // in metres
    const double tolerance = metres / longest_degree * Location::per_degree;
    const auto simplify = [&](const geos::Geometry& geometry) {
        return geos::own(GEOSTopologyPreserveSimplify_r(geos::context(), geometry.get(), tolerance));
    };
    Shape result{{}, {}, shape.kind, shape.issue};
    for (const geos::Geometry& piece : geos::pieces_of(only(shape, Pieces::points_and_lines))) {
        geos::append(*simplify(piece), result);
    }
    if (const Shape polygons = only(shape, Pieces::polygons); !polygons.empty()) {
        const auto all = geos::collect(GEOS_MULTIPOLYGON, geos::pieces_of(polygons));
        const auto simple = simplify(all);
        // A ring may have jumped over a small hole or island.
        geos::append(GEOSisValid_r(geos::context(), simple.get()) == 1 ? *simple : *all, result);
    }
    return result;
}

Shape with_rings_apart(const Shape& shape) {
    return with_polygons(shape, with_margin(only(shape, Pieces::polygons), 2));
}

Shape as_triangles(const Shape& shape) {
    Shape triangles;
    for (const geos::Geometry& polygon : geos::pieces_of(only(shape, Pieces::polygons))) {
        // GEOS gives up on some valid polygons, and then there is no such form.
        const geos::Geometry cut(GEOSConstrainedDelaunayTriangulation_r(geos::context(), polygon.get()));
        if (!cut) {
            return with_polygons(shape, {});
        }
        geos::append(*cut, triangles);
    }
    std::erase_if(triangles.parts, [&](const Part& part) { return is_too_thin(triangles.points_of(part)); });
    return with_polygons(shape, triangles);
}

Shape as_outline(const Shape& shape) {
    Shape outline = shape;
    for (Part& part : outline.parts) {
        part.role = part.is_ring() ? Part::line : part.role;
    }
    return outline;
}

} // namespace osmdex
