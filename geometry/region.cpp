#include "geometry/region.hpp"

#include "base/error.hpp"
#include "base/strings.hpp"
#include "geometry/antimeridian.hpp"
#include "geometry/assemble.hpp"
#include "geometry/geos.hpp"

namespace osmdex {
namespace {

geos::Geometry union_of(const Shape& shape) {
    const auto all = geos::collect(GEOS_GEOMETRYCOLLECTION, geos::pieces_of(shape));
    return geos::own(GEOSUnaryUnionPrec_r(geos::context(), all.get(), 1));
}

/// The shape with each polygon made valid and cut at the antimeridian.
Shape cleaned(const Shape& given) {
    Shape clean;
    for (size_t i = 0; i < given.parts.size(); ++i) {
        const auto chain_of = [&](const Part& part) {
            Chain chain{{}, part.role == Part::hole};
            std::ranges::unique_copy(given.points_of(part), std::back_inserter(chain.points));
            return chain;
        };
        std::vector<Chain> rings{chain_of(given.parts[i])};
        if (!given.parts[i].is_ring() || rings[0].points.size() == 1) {
            add_line(rings[0].points, clean);
            continue;
        }
        for (; i + 1 < given.parts.size() && given.parts[i + 1].role == Part::hole; ++i) {
            rings.push_back(chain_of(given.parts[i + 1]));
        }
        std::erase_if(rings, [](const Chain& ring) { return ring.points.size() < 2; });
        assemble_area(std::move(rings), Boundary::complete, clean);
    }
    return clean;
}

std::vector<Location> read_positions(const Json& positions) {
    std::vector<Location> path;
    for (const Json& position : positions.get_ref<const Json::array_t&>()) {
        // Web maps count on past 180 for a place across the antimeridian.
        const double lon = position.at(0);
        const double turn = std::abs(lon) > 180 && std::abs(lon) <= 360 ? std::copysign(360, lon) : 0;
        if (!path.emplace_back(Location::from_degrees(lon - turn, position.at(1))).known()) {
            fail("{} is not a longitude and a latitude in degrees (WGS84)", position.dump());
        }
    }
    return path;
}

void read_piece(std::string_view type, const Json& coordinates, Shape& shape) {
    if (coordinates.empty()) {
        return;
    }
    if (type == "point") {
        shape.add(Part::point, read_positions(Json::array({coordinates})));
    } else if (type == "linestring") {
        shape.add(Part::line, read_positions(coordinates));
    } else if (type == "polygon") {
        for (const Json& ring : coordinates) {
            auto path = read_positions(ring);
            if (path.size() < 3) {
                fail("a polygon's ring has fewer than three points");
            }
            if (path.front() != path.back()) {
                path.push_back(path.front());
            }
            shape.add(&ring == &coordinates.front() ? Part::shell : Part::hole, path);
        }
    } else {
        fail("\"{}\" is not a GeoJSON type", type);
    }
}

void read_into(const Json& geojson, Shape& shape) {
    if (geojson.is_null()) {
        return;
    }
    const std::string type = lower_case(geojson.at("type").get<std::string>());
    if (type == "feature") {
        read_into(geojson.at("geometry"), shape);
    } else if (type == "featurecollection" || type == "geometrycollection") {
        for (const Json& member : geojson.at(type == "featurecollection" ? "features" : "geometries")) {
            read_into(member, shape);
        }
    } else if (type.starts_with("multi")) {
        for (const Json& piece : geojson.at("coordinates")) {
            read_piece(type.substr(5), piece, shape);
        }
    } else {
        read_piece(type, geojson.at("coordinates"), shape);
    }
}

} // namespace

Shape read_geometry(const Json& geometry) {
    Shape shape;
    try {
        read_into(geometry, shape);
    } catch (const Json::exception& error) {
        const std::string_view reason = error.what();
        fail("not GeoJSON: {}", reason.substr(reason.find("] ") + 2));
    }
    return shape;
}

/// By dimension, as this GEOS cannot compare with a mixed collection.
struct Region::Prepared {
    std::vector<geos::Geometry> geometries;
    std::vector<geos::Prepared> indexes;

    template <typename Predicate>
    bool any(Predicate predicate, const geos::Geometry& other) const {
        return std::ranges::any_of(
            indexes, [&](const auto& index) { return predicate(geos::context(), index.get(), other.get()) == 1; });
    }
};

Region::Region(Shape shape) : m_shape(std::move(shape)), m_box(bounds(m_shape.points)) {
    m_is_box = m_shape.parts.size() == 1 && is_boxes();
}

Region::Region(const Region& other) : m_shape(other.m_shape), m_box(other.m_box), m_is_box(other.m_is_box) {}

Region& Region::operator=(const Region& other) {
    m_shape = other.m_shape;
    m_box = other.m_box;
    m_is_box = other.m_is_box;
    m_prepared.reset();
    return *this;
}

Region::~Region() = default;

Region Region::from_box(std::string_view text) {
    std::vector<double> sides;
    for (const std::string_view side : split(text, ',')) {
        sides.push_back(parse_number<double>(side).value_or(NAN));
    }
    const Location min = sides.size() == 4 ? Location::from_degrees(sides[0], sides[1]) : Location{};
    const Location max = sides.size() == 4 ? Location::from_degrees(sides[2], sides[3]) : Location{};
    if (!min.known() || !max.known() || min.y >= max.y || min.x == max.x ||
        (min.x == Location::max_x && max.x == -min.x)) {
        fail<UsageError>("\"{}\" is not a box: give west,south,east,north in degrees, as in 7.40,43.72,7.44,43.75",
                         text);
    }
    Shape shape;
    shape.kind = Kind::polygon;
    if (min.x < Location::max_x) {
        add_box({min, {min.x < max.x ? max.x : Location::max_x, max.y}}, shape);
    }
    if (min.x > max.x && max.x > -Location::max_x) {
        add_box({{-Location::max_x, min.y}, max}, shape);
    }
    return Region(std::move(shape));
}

Region Region::from_geojson(const Json& geojson, std::string_view source) {
    try {
        const Shape given = cleaned(read_geometry(geojson));
        if (given.empty()) {
            fail("it holds no geometry");
        }
        Shape merged;
        merged.kind = Kind::polygon;
        geos::append(*union_of(given), merged);
        return Region(std::move(merged));
    } catch (const Error& error) {
        fail("{}: {}", source, error.what());
    }
}

const Region::Prepared& Region::prepared() const {
    if (!m_prepared) {
        m_prepared = std::make_unique<Prepared>();
        std::array<std::vector<geos::Geometry>, 3> by_dimension;
        for (geos::Geometry& piece : geos::pieces_of(m_shape)) {
            by_dimension.at(GEOSGeom_getDimensions_r(geos::context(), piece.get())).push_back(std::move(piece));
        }
        for (size_t dimension = 0; const auto type : {GEOS_MULTIPOINT, GEOS_MULTILINESTRING, GEOS_MULTIPOLYGON}) {
            if (auto& pieces = by_dimension.at(dimension++); !pieces.empty()) {
                m_prepared->geometries.push_back(pieces.size() == 1 ? std::move(pieces[0])
                                                                    : geos::collect(type, std::move(pieces)));
                m_prepared->indexes.emplace_back(GEOSPrepare_r(geos::context(), m_prepared->geometries.back().get()));
            }
        }
    }
    return *m_prepared;
}

std::vector<Box> Region::boxes() const {
    std::vector<Box> boxes;
    for (const Part& part : m_shape.parts) {
        if (part.role != Part::hole) {
            boxes.push_back(bounds(m_shape.points_of(part)));
        }
    }
    return boxes;
}

bool Region::is_boxes() const {
    return std::ranges::all_of(m_shape.parts, [&](const Part& part) {
        const Points ring = m_shape.points_of(part);
        const Box box = bounds(ring);
        return part.role == Part::shell && ring.size() == 5 && std::ranges::all_of(ring, [&](Location p) {
                   return (p.x == box.min.x || p.x == box.max.x) && (p.y == box.min.y || p.y == box.max.y);
               });
    });
}

bool Region::contains(Location point) const {
    return m_box.contains(point) &&
           (m_is_box || prepared().any(GEOSPreparedIntersects_r,
                                       geos::own(GEOSGeom_createPointFromXY_r(geos::context(), point.x, point.y))));
}

bool Region::intersects(const Shape& shape) const {
    const Box box = bounds(shape.points);
    if (shape.empty() || !m_box.intersects(box)) {
        return false;
    }
    return covers_box(box) || std::ranges::any_of(geos::pieces_of(shape), [&](const geos::Geometry& piece) {
               return prepared().any(GEOSPreparedIntersects_r, piece);
           });
}

bool Region::covers(const Shape& shape) const {
    const Box box = bounds(shape.points);
    if (shape.empty() || !m_box.contains(box.min) || !m_box.contains(box.max)) {
        return false;
    }
    return m_is_box || std::ranges::all_of(geos::pieces_of(shape), [&](const geos::Geometry& piece) {
               return prepared().any(GEOSPreparedCovers_r, piece);
           });
}

Shape Region::clip(const Shape& shape) const {
    const Box box = bounds(shape.points);
    if (covers_box(box)) {
        return shape;
    }
    Shape inside{{}, {}, shape.kind, shape.issue};
    if (!m_box.intersects(box)) {
        return inside;
    }
    for (const geos::Geometry& piece : geos::pieces_of(shape)) {
        // A piece wholly inside is kept as it is: an overlay would reorder it, and merge a line that doubles back.
        if (prepared().any(GEOSPreparedCovers_r, piece)) {
            geos::append(*piece, inside);
        } else if (prepared().any(GEOSPreparedIntersects_r, piece)) {
            for (const geos::Geometry& own : prepared().geometries) {
                geos::append(*geos::own(GEOSIntersection_r(geos::context(), piece.get(), own.get())), inside);
            }
        }
    }
    return inside;
}

} // namespace osmdex
