#include "geometry/measures.hpp"

#include <GeographicLib/Geodesic.hpp>
#include <GeographicLib/GeodesicLine.hpp>
#include <GeographicLib/PolygonArea.hpp>

#include <cmath>
#include <numbers>

namespace osmdex {
namespace {

constexpr double radians_per_unit = std::numbers::pi / 180 / Location::per_degree;
constexpr double equatorial_radius = 6378137;
constexpr double flattening = 1 / 298.257223563;
constexpr double eccentricity_squared = flattening * (2 - flattening);

struct PathMeasures {
    double length = 0;
    double area = 0; ///< positive if counter-clockwise; meaningful for a ring only
};

/// Measures a path by approximating the ellipsoid around each edge's middle latitude. That is many times as fast as
/// GeographicLib, and as accurate for short edges. Returns nothing if an edge is too long for it.
std::optional<PathMeasures> measure_short_edges(Points path) {
    constexpr int64_t longest_edge = Location::per_degree / 20;
    // Sines and cosines are slow, so those of latitudes within this many radians of `base` come from a short series.
    constexpr double widest_turn = 2e-3;
    PathMeasures result;
    double strip = 0; // area per radian of longitude, between the first point's latitude and this one's
    double base = 100;
    double base_sine = 0;
    double base_cosine = 0;
    for (size_t i = 1; i < path.size(); ++i) {
        const int64_t dx = int64_t{path[i].x} - path[i - 1].x;
        const int64_t dy = int64_t{path[i].y} - path[i - 1].y;
        if (std::abs(dx) > longest_edge || std::abs(dy) > longest_edge) {
            return std::nullopt;
        }
        const double latitude = (path[i].y / 2.0 + path[i - 1].y / 2.0) * radians_per_unit;
        if (std::abs(latitude - base) > widest_turn) {
            base = latitude;
            base_sine = std::sin(base);
            base_cosine = std::cos(base);
        }
        const double turn = latitude - base;
        const double turn_sine = turn * (1 - turn * turn / 6);
        const double turn_cosine = 1 - turn * turn / 2;
        const double sine = base_sine * turn_cosine + base_cosine * turn_sine;
        const double cosine = base_cosine * turn_cosine - base_sine * turn_sine;

        const double w_inverse = 1 / (1 - eccentricity_squared * sine * sine);
        const double prime_radius = equatorial_radius * std::sqrt(w_inverse);
        const double meridian_radius = prime_radius * (1 - eccentricity_squared) * w_inverse;
        const double d_lon = static_cast<double>(dx) * radians_per_unit;
        const double d_lat = static_cast<double>(dy) * radians_per_unit;
        const double east = prime_radius * cosine * d_lon;
        const double north = meridian_radius * d_lat;
        result.length += std::sqrt(east * east + north * north);

        const double added = prime_radius * cosine * north * (1 - d_lat * d_lat / 24);
        const double bulge = sine * (east * east / 12 + north * north / 4); // a geodesic is no straight line in degrees
        result.area -= d_lon * (strip + added / 2 + bulge);
        strip += added;
    }
    return result;
}

/// Where the geodesic of the edge that was cut at `point` meets the antimeridian; nothing if none was cut there.
std::optional<double> latitude_of_cut(Location point, std::span<const Cut> cuts) {
    const auto cut = std::abs(point.x) == Location::max_x ? std::ranges::find(cuts, point.y, &Cut::y) : cuts.end();
    if (cut == cuts.end()) {
        return std::nullopt;
    }
    if (std::abs(cut->from.x) == Location::max_x || std::abs(cut->to.x) == Location::max_x) {
        return point.lat();
    }
    const auto line =
        GeographicLib::Geodesic::WGS84().InverseLine(cut->from.lat(), cut->from.lon(), cut->to.lat(), cut->to.lon());
    double latitude = 0;
    double longitude = 0;
    double along = line.Distance() / 2;
    for (int halving = 2; halving < 48; ++halving) {
        line.Position(along, latitude, longitude);
        along += std::ldexp((longitude > 0) == (cut->from.x > 0) ? line.Distance() : -line.Distance(), -halving);
    }
    return latitude;
}

PathMeasures measure_geodesics(Points path, const Part& part, std::span<const Cut> cuts) {
    double seams = 0;
    std::optional<double> last_cut;
    GeographicLib::PolygonArea polygon(GeographicLib::Geodesic::WGS84(), /*polyline=*/!part.is_ring());
    for (size_t i = 0; i < path.size(); ++i) {
        // The shape's edge spans over 180 degrees, so a geodesic between its ends would go the other way round the
        // globe. Points in between keep it on course. An edge along a pole has no length, and needs none.
        if (i > 0 && std::abs(path[i].lon() - path[i - 1].lon()) > 180 &&
            !(path[i].y == path[i - 1].y && std::abs(path[i].y) == Location::max_y)) {
            for (int step = 1; step < 360; ++step) {
                polygon.AddPoint(std::lerp(path[i - 1].lat(), path[i].lat(), step / 360.0),
                                 std::lerp(path[i - 1].lon(), path[i].lon(), step / 360.0));
            }
        }
        const auto cut = latitude_of_cut(path[i], cuts);
        polygon.AddPoint(cut.value_or(path[i].lat()), path[i].lon());
        if (cut && last_cut && part.is_ring()) {
            double seam = 0;
            GeographicLib::Geodesic::WGS84().Inverse(*last_cut, 180, *cut, 180, seam);
            seams += seam;
        }
        last_cut = cut;
    }
    PathMeasures result;
    polygon.Compute(/*reverse=*/false, /*sign=*/true, result.length, result.area);
    result.length -= seams;
    // A ring divides the globe in two, and GeographicLib measures the smaller side. For a shell around more than half
    // the globe, that is the outside, with a negative sign.
    const double globe = GeographicLib::Geodesic::WGS84().EllipsoidArea();
    const double half_the_map = 4.0 * Location::max_x * Location::max_y;
    if (part.role == Part::shell && result.area <= 0 && signed_area(path) > half_the_map / 2) {
        result.area += globe;
    }
    return result;
}

} // namespace

Measures measure(const Shape& shape) {
    Measures total;
    for (const Part& part : shape.parts) {
        const Points path = shape.points_of(part);
        const auto quick = shape.cuts.empty() ? measure_short_edges(path) : std::nullopt;
        const PathMeasures found = quick ? *quick : measure_geodesics(path, part, shape.cuts);
        (part.is_ring() ? total.perimeter : total.length) += found.length;
        if (part.is_ring()) {
            total.area += part.role == Part::shell ? std::abs(found.area) : -std::abs(found.area);
        }
    }
    total.area = std::max(total.area, 0.0);
    return total;
}

} // namespace osmdex
