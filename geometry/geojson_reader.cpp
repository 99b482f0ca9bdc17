#include "geometry/geojson_reader.hpp"

#include "base/error.hpp"
#include "geometry/geojson_pieces.hpp"
#include "geometry/geos.hpp"

#include <cmath>

namespace osmdex {
namespace {

constexpr double half_turn = Location::max_x;

struct JsonAccess {
    static const Json& member(const Json& object, const char* name) { return object.at(name); }
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): it is part of a document that outlives the call
    static const Json& items(const Json& list) { return list; }
    static std::string text(const Json& value) { return value; }
    static bool is_null(const Json& value) { return value.is_null(); }
};

/// Reads GeoJSON coordinates into GEOS geometries, moved east by `shift`. It works in doubles, because a Location
/// cannot hold longitudes past 180 degrees.
class PieceReader {
public:
    explicit PieceReader(double shift) : m_shift(shift) {}

    void read(const Json& geojson) {
        for_each_piece<JsonAccess>(geojson, [&](Kind kind, const Json& coordinates) { read_piece(kind, coordinates); });
    }

    std::vector<geos::Geometry> pieces;
    std::vector<geos::Geometry> collapsed; ///< polygons that have no area
    bool leaves_the_map = false;
    std::string long_edge; ///< a warning about an edge that spans over 180 degrees; empty if there is none

private:
    using Position = std::array<double, 2>;
    using Positions = std::vector<Position>;

    void read_piece(Kind kind, const Json& coordinates) {
        if (coordinates.empty()) {
            return;
        }
        if (kind == Kind::polygon) {
            return read_polygon(coordinates);
        }
        const Positions path = read_positions(kind == Kind::point ? Json::array({coordinates}) : coordinates);
        note_long_edge(path);
        pieces.push_back(point_or_line(path));
    }

    /// A point that repeats the one before it is dropped.
    Positions read_positions(const Json& positions) {
        Positions path;
        for (const Json& position : positions.get_ref<const Json::array_t&>()) {
            const double lon = position.at(0);
            const double lat = position.at(1);
            if (std::abs(lon) > 360 || std::abs(lat) > 90) {
                fail("{} is not a longitude and a latitude in degrees (WGS84)", position.dump());
            }
            leaves_the_map = leaves_the_map || std::abs(lon) > 180;
            path.push_back({std::round(lon * Location::per_degree) + m_shift, std::round(lat * Location::per_degree)});
        }
        path.erase(std::unique(path.begin(), path.end()), path.end());
        return path;
    }

    static GEOSCoordSequence* sequence_of(const Positions& path) {
        return GEOSCoordSeq_copyFromBuffer_r(geos::context(), path[0].data(), static_cast<unsigned>(path.size()), 0, 0);
    }

    static geos::Geometry point_or_line(const Positions& path) {
        const auto create = path.size() == 1 ? GEOSGeom_createPoint_r : GEOSGeom_createLineString_r;
        return geos::own(create(geos::context(), sequence_of(path)));
    }

    void read_polygon(const Json& coordinates) {
        std::vector<geos::Geometry> rings;
        for (const Json& positions : coordinates) {
            Positions path = read_positions(positions);
            if (positions.size() < 3) {
                fail("a polygon's ring has fewer than three points");
            }
            if (path.front() != path.back()) {
                path.push_back(path.front());
            }
            if (path.size() >= 4) {
                rings.push_back(geos::own(GEOSGeom_createLinearRing_r(geos::context(), sequence_of(path))));
                if (rings.size() == 1) {
                    require_clear_side(path, *rings[0]);
                }
            } else if (rings.empty()) {
                return collapsed.push_back(point_or_line(path));
            }
        }
        const auto valid = geos::own(GEOSMakeValid_r(geos::context(), geos::polygon(std::move(rings)).get()));
        // GEOS's repair turns each spike into a line beside the polygon. A buffer of width 0 drops those lines.
        const bool has_spikes = GEOSGeomTypeId_r(geos::context(), valid.get()) == GEOS_GEOMETRYCOLLECTION &&
                                GEOSGeom_getDimensions_r(geos::context(), valid.get()) == 2;
        (GEOSGeom_getDimensions_r(geos::context(), valid.get()) == 2 ? pieces : collapsed)
            .push_back(geos::own(has_spikes ? GEOSBuffer_r(geos::context(), valid.get(), 0, 1)
                                            : GEOSGeom_clone_r(geos::context(), valid.get())));
    }

    /// Returns whether the path has an edge that would be shorter across the antimeridian.
    bool note_long_edge(const Positions& path) {
        const auto is_long = [&](const Position& from, const Position& to) {
            const double span = std::abs(to[0] - from[0]);
            return span > half_turn && span < 2 * half_turn &&
                   std::max(std::abs(from[0]), std::abs(to[0])) <= half_turn;
        };
        const auto edge = m_shift == 0 ? std::ranges::adjacent_find(path, is_long) : path.end();
        if (edge != path.end()) {
            const auto [west, east] =
                std::minmax({edge[0][0] / Location::per_degree, edge[1][0] / Location::per_degree});
            long_edge = fmt::format("an edge runs straight from longitude {0} to {1}, through 0; "
                                    "to cross the antimeridian instead, write {0} as {2:.10g} and so on",
                                    west, east, west + 360);
        }
        return edge != path.end();
    }

    /// Throws if an outer ring seems meant to cross the antimeridian. A counter-clockwise box from 170 east to -170 is
    /// an example: with straight edges it would run clockwise around the rest of the world. So a ring with such a long
    /// edge is accepted only if it is counter-clockwise and does not cross itself.
    void require_clear_side(const Positions& path, const GEOSGeometry& ring) {
        if (!note_long_edge(path)) {
            return;
        }
        char is_counter_clockwise = 0;
        GEOSCoordSeq_isCCW_r(geos::context(), GEOSGeom_getCoordSeq_r(geos::context(), &ring), &is_counter_clockwise);
        if (is_counter_clockwise == 0 || GEOSisSimple_r(geos::context(), &ring) != 1) {
            fail("a ring's winding suggests that it crosses the antimeridian, but {}; "
                 "if the wide area is meant, list its points counter-clockwise",
                 long_edge);
        }
    }

    double m_shift;
};

std::vector<geos::Geometry> pieces_on_the_map(const Json& geojson, std::string& doubt) {
    PieceReader reader(0);
    reader.read(geojson);
    doubt = reader.long_edge;
    if (!reader.leaves_the_map) {
        return std::move(reader.pieces.empty() ? reader.collapsed : reader.pieces);
    }
    Shape frame;
    add_box({{-Location::max_x, -Location::max_y}, {Location::max_x, Location::max_y}}, frame);
    const geos::Geometry map = std::move(geos::pieces_of(frame)[0]);
    std::vector<geos::Geometry> pieces;
    for (const double shift : {-2 * half_turn, 0.0, 2 * half_turn}) {
        PieceReader moved(shift);
        moved.read(geojson);
        for (const geos::Geometry& piece : moved.pieces) {
            Shape inside;
            geos::append(*geos::own(GEOSIntersectionPrec_r(geos::context(), piece.get(), map.get(), 1)), inside,
                         GEOSGeom_getDimensions_r(geos::context(), piece.get()));
            std::ranges::move(geos::pieces_of(inside), std::back_inserter(pieces));
        }
    }
    return pieces;
}

} // namespace

GeoJsonShape read_geojson_shape(const Json& geojson) {
    Shape shape;
    shape.kind = Kind::polygon;
    std::string doubt;
    try {
        const auto all = geos::collect(GEOS_GEOMETRYCOLLECTION, pieces_on_the_map(geojson, doubt));
        geos::append(*geos::own(GEOSUnaryUnionPrec_r(geos::context(), all.get(), 1)), shape);
    } catch (const Json::exception& error) {
        const std::string_view reason = error.what();
        fail("not GeoJSON: {}", reason.substr(reason.find("] ") + 2));
    }
    if (shape.empty()) {
        fail("it holds no geometry");
    }
    return {shape, doubt};
}

} // namespace osmdex
