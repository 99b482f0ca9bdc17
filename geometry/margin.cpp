#include "geometry/margin.hpp"

#include "geometry/geos.hpp"

namespace osmdex {

Shape with_margin(const Shape& area, int units) {
    constexpr double longest_mitre = 2;
    const auto polygons = geos::collect(GEOS_MULTIPOLYGON, geos::pieces_of(area));
    const auto grown = geos::own(GEOSBufferWithStyle_r(geos::context(), polygons.get(), units, 1, GEOSBUF_CAP_FLAT,
                                                       GEOSBUF_JOIN_MITRE, longest_mitre));
    constexpr int32_t x = Location::max_x;
    constexpr int32_t y = Location::max_y;
    const std::array<Location, 5> corners{{{-x, -y}, {x, -y}, {x, y}, {-x, y}, {-x, -y}}};
    const auto world = geos::polygon(std::array{Points(corners)});
    Shape result;
    result.kind = Kind::polygon;
    geos::append(*geos::own(GEOSIntersectionPrec_r(geos::context(), grown.get(), world.get(), 1)), result, 2);
    return result;
}

Shape with_short_edges(const Shape& area) {
    constexpr double longest_edge = 0.05 * Location::per_degree;
    Shape result;
    result.kind = area.kind;
    for (const geos::Geometry& piece : geos::pieces_of(area)) {
        geos::append(*geos::own(GEOSDensify_r(geos::context(), piece.get(), longest_edge)), result);
    }
    return result;
}

} // namespace osmdex
