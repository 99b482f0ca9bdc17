#include "geometry/distance.hpp"

#include "geometry/geos.hpp"

#include <GeographicLib/Geocentric.hpp>
#include <GeographicLib/Geodesic.hpp>
#include <cmath>
#include <numbers>

namespace osmdex {
namespace {

constexpr double radians_per_degree = std::numbers::pi / 180;

/// Keeps the nearest of the locations that it visits. They are compared by the straight line through the globe, which
/// is far cheaper to compute than the distance over its surface.
class NearestLocation {
public:
    explicit NearestLocation(Location from) : m_from(from), m_origin(in_space(from.lon(), from.lat())) {}

    /// Visits the nearest point between `a` and `b`. The edge is taken as straight in degrees, as the servers draw it.
    void visit_edge(Location a, Location b) {
        const auto at = [&](double t) { return visit(std::lerp(a.lon(), b.lon(), t), std::lerp(a.lat(), b.lat(), t)); };
        constexpr double short_edge = 0.02;
        const double stretch = std::cos(m_from.lat() * radians_per_degree);
        const double dx = (b.lon() - a.lon()) * stretch;
        const double dy = b.lat() - a.lat();
        if (std::abs(b.lon() - a.lon()) + std::abs(dy) > short_edge) {
            for (double low = 0, high = 1; high - low > 1e-9;) {
                const double third = (high - low) / 3;
                if (at(low + third) < at(high - third)) {
                    high -= third;
                } else {
                    low += third;
                }
            }
        } else if (dx != 0 || dy != 0) {
            const double along =
                std::remainder(m_from.lon() - a.lon(), 360) * stretch * dx + (m_from.lat() - a.lat()) * dy;
            if (along > 0 && along < dx * dx + dy * dy) {
                at(along / (dx * dx + dy * dy));
            }
        }
    }

    double visit(double lon, double lat) {
        const auto [x, y, z] = in_space(lon, lat);
        const double chord = std::hypot(x - m_origin[0], y - m_origin[1], z - m_origin[2]);
        m_nearest = std::min(m_nearest, {chord, lon, lat});
        return chord;
    }

    double distance() const {
        auto [metres, lon, lat] = m_nearest;
        if (std::isfinite(metres)) {
            GeographicLib::Geodesic::WGS84().Inverse(m_from.lat(), m_from.lon(), lat, lon, metres);
        }
        return metres;
    }

private:
    static std::array<double, 3> in_space(double lon, double lat) {
        std::array<double, 3> position{};
        GeographicLib::Geocentric::WGS84().Forward(lat, lon, 0, position[0], position[1], position[2]);
        return position;
    }

    Location m_from;
    std::array<double, 3> m_origin;
    std::array<double, 3> m_nearest{INFINITY, 0, 0};
};

bool polygon_holds(const Shape& shape, Location point) {
    if (std::ranges::none_of(shape.parts, &Part::is_ring) || !bounds(shape.points).contains(point)) {
        return false;
    }
    const auto position = geos::own(GEOSGeom_createPointFromXY_r(geos::context(), point.x, point.y));
    return std::ranges::any_of(geos::pieces_of(shape), [&](const geos::Geometry& piece) {
        const geos::Prepared prepared(GEOSPrepare_r(geos::context(), piece.get()));
        return GEOSPreparedIntersects_r(geos::context(), prepared.get(), position.get()) == 1;
    });
}

} // namespace

double distance_to(const Shape& shape, Location from) {
    if (polygon_holds(shape, from)) {
        return 0;
    }
    NearestLocation nearest(from);
    for (const Part& part : shape.parts) {
        const Points path = shape.points_of(part);
        for (size_t i = 0; i < path.size(); ++i) {
            nearest.visit(path[i].lon(), path[i].lat());
            if (i > 0) {
                nearest.visit_edge(path[i - 1], path[i]);
            }
        }
    }
    return nearest.distance();
}

std::vector<Box> boxes_around(const Box& inner, double metres) {
    constexpr double shortest_degree = 110'574; // in metres: a degree of latitude at the equator
    constexpr double server_grid = 3e-7;
    const double reach = metres / shortest_degree + server_grid;
    const double south = std::max(inner.min.lat() - reach, -90.0);
    const double north = std::min(inner.max.lat() + reach, 90.0);
    const auto box = [&](double west, double east) {
        return Box{Location::from_degrees(std::max(west, -180.0), south),
                   Location::from_degrees(std::min(east, 180.0), north)};
    };
    const double furthest_lat = std::max(std::abs(inner.min.lat()), std::abs(inner.max.lat()));
    if (furthest_lat + reach >= 90) {
        return {box(-180, 180)};
    }
    const double width = std::asin(std::sin(reach * radians_per_degree) / std::cos(furthest_lat * radians_per_degree)) /
                         radians_per_degree;
    const double west = inner.min.lon() - width;
    const double east = inner.max.lon() + width;
    std::vector<Box> boxes{box(west, east)};
    if (east > 180) {
        boxes.push_back(box(-180, east - 360 + server_grid));
    }
    if (west < -180) {
        boxes.push_back(box(west + 360 - server_grid, 180));
    }
    return boxes;
}

} // namespace osmdex
