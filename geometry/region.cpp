#include "geometry/region.hpp"

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/strings.hpp"
#include "geometry/geojson_reader.hpp"
#include "geometry/geos.hpp"

namespace osmdex {
/// The region as GEOS geometries that are indexed for repeated tests. Its points, lines and polygons are kept apart,
/// because not every GEOS version can test against a collection that mixes them.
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

// NOLINTNEXTLINE(bugprone-unhandled-self-assignment): each step is safe on itself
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
        GeoJsonShape read = read_geojson_shape(geojson);
        if (!read.doubt.empty()) {
            log::warning("{}: {}", source, read.doubt);
        }
        return Region(std::move(read.shape));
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

void Region::require_area(std::string_view source) const {
    if (!is_area()) {
        fail<UsageError>(
            "{} has lines or points, and an area must be polygons alone; a boundary that an extract's edge "
            "has cut is exported as lines, so take it from a larger extract",
            source);
    }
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
    const bool has_outline = shape.has_outline();
    if (covers_box(box) && !has_outline) {
        return shape;
    }
    Shape inside{{}, {}, shape.kind, shape.issue};
    if (!m_box.intersects(box)) {
        return inside;
    }
    for (const geos::Geometry& piece : geos::pieces_of(shape)) {
        const int dimension = GEOSGeom_getDimensions_r(geos::context(), piece.get());
        if (has_outline && dimension < 2 && prepared().any(GEOSPreparedIntersects_r, piece) &&
            prepared().any(GEOSPreparedTouches_r, piece)) {
            continue;
        }
        // A piece wholly inside is kept as it is, because GEOS's intersection would reorder its points and merge the
        // two halves of a line that doubles back.
        if (prepared().any(GEOSPreparedCovers_r, piece)) {
            geos::append(*piece, inside);
        } else if (prepared().any(GEOSPreparedIntersects_r, piece)) {

            for (const geos::Geometry& own : prepared().geometries) {
                geos::append(*geos::own(GEOSIntersection_r(geos::context(), piece.get(), own.get())), inside,
                             dimension == 2 ? 2 : 0);
            }
        }
    }
    return inside;
}

} // namespace osmdex
