#include "geometry/origin.hpp"

#include "geometry/distance.hpp"
#include "geometry/geos.hpp"

#include <cmath>
#include <numbers>

namespace osmdex {
namespace {

/// How many times as long a degree of longitude is as one of latitude.
double longitude_scale(double latitude) {
    constexpr double eccentricity_squared = 0.00669438;
    const double angle = latitude * std::numbers::pi / 180;
    return std::max(1e-3, std::cos(angle) * (1 - eccentricity_squared * std::pow(std::sin(angle), 2)) /
                              (1 - eccentricity_squared));
}

/// A shape's lines, rings and points, in a plane where x is first moved by `shift`, and then multiplied by `scale`.
geos::Geometry lines_in_plane(const Shape& shape, double scale, double shift) {
    std::vector<geos::Geometry> parts;
    bool has_points = false;
    for (const Part& part : shape.parts) {
        std::vector<double> xy;
        Location last;
        for (const Location point : shape.points_of(part)) {
            if (std::exchange(last, point) != point) { // GEOS 3.11 crashes on segments without a length
                xy.insert(xy.end(), {(point.x + shift) * scale, static_cast<double>(point.y)});
            }
        }
        const bool is_point = xy.size() == 2;
        has_points = has_points || is_point;
        GEOSCoordSequence* path = GEOSCoordSeq_copyFromBuffer_r(geos::context(), xy.data(), xy.size() / 2, 0, 0);
        parts.push_back(
            geos::own((is_point ? GEOSGeom_createPoint_r : GEOSGeom_createLineString_r)(geos::context(), path)));
    }
    // GEOS indexes the segments of lines, but not those of a mixed collection.
    return geos::collect(has_points ? GEOS_GEOMETRYCOLLECTION : GEOS_MULTILINESTRING, std::move(parts));
}

double middle_x(const Box& box) {
    return (static_cast<double>(box.min.x) + box.max.x) / 2;
}

} // namespace

/// The origin in a plane that is true to scale at one latitude.
struct Origin::Flattened {
    Flattened(const Shape& shape, double latitude)
        : scale(longitude_scale(latitude)), lines(lines_in_plane(shape, scale, 0)),
          index(GEOSPrepare_r(geos::context(), lines.get())) {}

    double scale;
    geos::Geometry lines;
    geos::Prepared index;
};

Location Origin::nearest_to(const Shape& shape) const {
    constexpr size_t most_planes_kept = 32;
    constexpr double full_circle = 2.0 * Location::max_x;
    const Box box = bounds(shape.points);
    const long tenths = std::lround(
        std::clamp((box.min.lat() + box.max.lat()) / 2, m_region.box().min.lat() - 1, m_region.box().max.lat() + 1) *
        10);
    if (!m_by_latitude.contains(tenths)) {
        if (m_by_latitude.size() == most_planes_kept) {
            m_by_latitude.clear();
        }
        m_by_latitude[tenths] = std::make_shared<Flattened>(m_region.shape(), static_cast<double>(tenths) / 10);
    }
    const Flattened& plane = *m_by_latitude.at(tenths);
    // The short way may lead across the antimeridian.
    const double shift = full_circle * std::round((middle_x(m_region.box()) - middle_x(box)) / full_circle);
    const geos::Geometry other = lines_in_plane(shape, plane.scale, shift);
    GEOSCoordSequence* ends = GEOSPreparedNearestPoints_r(geos::context(), plane.index.get(), other.get());
    const geos::Geometry link =
        geos::own(ends != nullptr ? GEOSGeom_createLineString_r(geos::context(), ends) : nullptr);
    double x = 0;
    double y = 0;
    GEOSCoordSeq_getXY_r(geos::context(), GEOSGeom_getCoordSeq_r(geos::context(), link.get()), 0, &x, &y);
    return {static_cast<int32_t>(std::lround(x / plane.scale)), static_cast<int32_t>(std::lround(y))};
}

double Origin::distance_to(const Shape& shape) const {
    if (m_region.shape().points.size() == 1 || shape.empty()) {
        return osmdex::distance_to(shape, m_region.shape().points[0]);
    }
    return m_region.intersects(shape) ? 0 : osmdex::distance_to(shape, nearest_to(shape));
}

std::vector<Box> Origin::boxes_within(double metres) const {
    constexpr size_t boxes_wanted = 32;
    // One box around a long route would take in most of the land on both sides of it.
    const size_t points_per_box = shape().points.size() / boxes_wanted + 1;
    std::vector<Box> boxes;
    Box open;
    size_t points = 0;
    const auto close = [&] {
        boxes.append_range(boxes_around(std::exchange(open, {}), metres));
        points = 0;
    };
    for (const Part& part : shape().parts) {
        const Points path = shape().points_of(part);
        // A polygon goes into one box whole, as its inside counts.
        const size_t step = part.role == Part::line ? points_per_box : path.size();
        for (size_t first = 0; first == 0 || first + 1 < path.size(); first += step) {
            const Points stretch = path.subspan(first, std::min(step + 1, path.size() - first));
            open.extend(bounds(stretch));
            points += stretch.size();
            if (points >= points_per_box) {
                close();
            }
        }
    }
    if (points > 0) {
        close();
    }
    return boxes;
}

} // namespace osmdex
