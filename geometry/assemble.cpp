#include "geometry/assemble.hpp"

#include "base/error.hpp"
#include "geometry/antimeridian.hpp"
#include "geometry/geos.hpp"

#include <cmath>
#include <set>

namespace osmdex {
namespace {

bool encloses_area(const Chain& ring) {
    return signed_area(ring.points) != 0;
}

using Polygons = std::vector<std::vector<Points>>;

/// Sorts rings that do not cross into shells, each followed by its holes.
Polygons nest(const std::vector<Chain>& rings) {
    const auto enclosing = enclosing_rings(rings);
    Polygons polygons(rings.size());
    for (size_t i = 0; i < rings.size(); ++i) {
        bool is_hole = false;
        for (size_t ring = i; enclosing[ring] != ring; ring = enclosing[ring]) {
            is_hole = !is_hole;
        }
        auto& polygon = polygons[is_hole ? enclosing[i] : i];
        polygon.emplace(is_hole ? polygon.end() : polygon.begin(), rings[i].points);
    }
    std::erase_if(polygons, [](const auto& polygon) { return polygon.empty(); });
    return polygons;
}

void add_nested(const Polygons& polygons, Shape& shape) {
    for (const auto& polygon : polygons) {
        for (size_t i = 0; i < polygon.size(); ++i) {
            shape.add(i == 0 ? Part::shell : Part::hole, polygon[i]);
        }
    }
}

bool are_valid(const Polygons& polygons) {
    std::vector<geos::Geometry> built;
    std::ranges::transform(polygons, std::back_inserter(built), [](const auto& p) { return geos::polygon(p); });
    return GEOSisValid_r(geos::context(), geos::collect(GEOS_MULTIPOLYGON, std::move(built)).get()) == 1;
}

/// Whether open chains meet only at their ends, and closed ones not at all.
bool are_simple(const std::vector<Chain>& chains) {
    std::vector<geos::Geometry> lines;
    std::ranges::transform(chains, std::back_inserter(lines), [](const Chain& c) { return geos::line(c.points); });
    return GEOSisSimple_r(geos::context(), geos::collect(GEOS_MULTILINESTRING, std::move(lines)).get()) == 1;
}

/// Keeps one copy of each ring that was drawn twice, as `cancel_shared_edges` would remove both. Returns whether there
/// was such a ring.
bool drop_doubled_rings(std::vector<Chain>& rings) {
    std::set<std::pair<bool, std::vector<Location>>> seen;
    return std::erase_if(rings, [&](const Chain& ring) {
               std::vector<Location> corners(ring.points.begin() + 1, ring.points.end());
               std::ranges::sort(corners);
               return !seen.emplace(ring.inner, std::move(corners)).second;
           }) > 0;
}

struct Edges {
    std::vector<Chain> edges;
    bool faulty = false;
};

/// Splits rings into single edges, and drops both copies of an edge that is drawn twice, so that rings side by side
/// merge into one. That is normal in OSM. It counts as a fault only if a ring doubles back on itself, an edge is drawn
/// three times, a hole runs along its shell, or an outer ring loses all its edges.
Edges cancel_shared_edges(const std::vector<Chain>& rings) {
    struct Edge {
        std::pair<Location, Location> ends;
        size_t ring;
    };
    Edges result;
    std::vector<Edge> all;
    for (size_t ring = 0; ring < rings.size(); ++ring) {
        const auto& points = rings[ring].points;
        for (size_t i = 1; i < points.size(); ++i) {
            all.push_back({std::minmax(points[i - 1], points[i]), ring});
            result.faulty = result.faulty || points[i - 1] == points[i + 1 < points.size() ? i + 1 : 1];
        }
    }
    std::ranges::stable_sort(all, [](const Edge& a, const Edge& b) { return a.ends < b.ends; });
    std::vector<bool> survives(rings.size());
    for (size_t i = 0; i < all.size(); ++i) {
        if (i + 1 < all.size() && all[i].ends == all[i + 1].ends) {
            const bool thrice = i + 2 < all.size() && all[i + 2].ends == all[i].ends;
            result.faulty = result.faulty || thrice || rings[all[i].ring].inner != rings[all[i + 1].ring].inner;
            ++i;
        } else {
            survives[all[i].ring] = true;
            result.edges.push_back({{all[i].ends.first, all[i].ends.second}});
        }
    }
    for (size_t ring = 0; ring < rings.size(); ++ring) {
        result.faulty = result.faulty || (!survives[ring] && !rings[ring].inner);
    }
    return result;
}

void add_made_valid(const std::vector<Chain>& rings, Shape& shape) {
    auto* const context = geos::context();
    std::vector<geos::Geometry> polygons;
    for (const Chain& ring : rings) {
        const Points points = ring.points;
        polygons.push_back(geos::polygon({&points, 1}));
    }
    const auto valid = geos::own(GEOSMakeValid_r(context, geos::collect(GEOS_MULTIPOLYGON, std::move(polygons)).get()));
    // The repair adds corners where edges cross, and these must lie on the grid of 1e-7 degrees. Plain rounding could
    // make edges cross again, so GEOS snaps them, which keeps the polygons valid.
    for (int i = 0; i < GEOSGetNumGeometries_r(context, valid.get()); ++i) {
        const bool mixed = GEOSGeomTypeId_r(context, valid.get()) == GEOS_GEOMETRYCOLLECTION;
        const GEOSGeometry* piece = mixed ? GEOSGetGeometryN_r(context, valid.get(), i) : valid.get();
        if (GEOSGeom_getDimensions_r(context, piece) == 2) {
            geos::append(*geos::own(GEOSGeom_setPrecision_r(context, piece, 1, 0)), shape, 2);
            return;
        }
    }
}

/// Returns false if the rings enclose nothing.
bool add_polygons(const std::vector<Chain>& closed, Shape& shape) {
    auto rings = cut_rings_at_antimeridian(closed, shape.cuts);
    const size_t parts_before = shape.parts.size();
    const bool needs_no_repair = rings.size() == 1 ? is_simple_ring(rings[0].points)
                                                   : std::ranges::all_of(rings, encloses_area) && are_simple(rings);
    if (needs_no_repair) {
        add_nested(nest(rings), shape);
        return !rings.empty();
    }
    shape.mark(drop_doubled_rings(rings) ? Issue::repaired : Issue::none);
    const auto [edges, faulty] = cancel_shared_edges(rings);
    const bool noded = are_simple(edges);
    shape.mark(faulty || !noded ? Issue::repaired : Issue::none);
    const auto rejoined = join_rings(edges).rings;
    const Polygons polygons = noded ? nest(rejoined) : Polygons{};
    if (noded && are_valid(polygons)) {
        add_nested(polygons, shape);
    } else if (!is_tangle(rejoined)) {
        try {
            add_made_valid(rejoined, shape);
        } catch (const Error&) {
            return false; // GEOS cannot repair it either, so the caller falls back to lines
        }
    }
    return shape.parts.size() > parts_before;
}

/// Moves to `joined.open` the rings that must not become polygons: those with too few points, and inner rings with no
/// outer ring around them. When part of a boundary is missing, a hole may have lost its shell, and only its role shows
/// that it is a hole.
void open_stray_holes(JoinedChains& joined) {
    const auto flat = std::stable_partition(joined.rings.begin(), joined.rings.end(),
                                            [](const Chain& c) { return c.points.size() >= 4; });
    std::move(flat, joined.rings.end(), std::back_inserter(joined.open));
    joined.rings.erase(flat, joined.rings.end());

    const auto enclosing = enclosing_rings(joined.rings);
    std::vector<Chain> kept;
    for (size_t i = 0; i < joined.rings.size(); ++i) {
        size_t ring = i;
        while (joined.rings[ring].inner && enclosing[ring] != ring) {
            ring = enclosing[ring];
        }
        (joined.rings[ring].inner ? joined.open : kept).push_back(joined.rings[i]);
    }
    joined.rings = std::move(kept);
}

double planar_length(const std::vector<Chain>& chains) {
    double length = 0;
    for (const Chain& chain : chains) {
        for (size_t i = 1; i < chain.points.size(); ++i) {
            length += std::hypot(chain.points[i].lon() - chain.points[i - 1].lon(),
                                 chain.points[i].lat() - chain.points[i - 1].lat());
        }
    }
    return length;
}

void add_lines(const std::vector<Chain>& chains, Shape& shape) {
    for (const Chain& chain : chains) {
        add_line(chain.points, shape);
    }
}

} // namespace

void assemble_area(std::vector<Chain> chains, Boundary boundary, Shape& shape) {
    JoinedChains joined = join_rings(std::move(chains));
    if (boundary == Boundary::has_gaps || !joined.open.empty()) {
        open_stray_holes(joined);
    }
    // Chains that do not close are normally dropped, as a repair. But if they are longer than the rings, as with a
    // broken mainland and a whole island, the rings alone would mislead, so everything becomes lines.
    const bool mostly_open = boundary == Boundary::complete && !joined.open.empty() &&
                             planar_length(joined.open) > planar_length(joined.rings);
    if (mostly_open || !add_polygons(joined.rings, shape)) {
        add_lines(joined.rings, shape);
        add_lines(joined.open, shape);
        shape.mark(Issue::outline);
    } else if (boundary == Boundary::has_gaps) {
        add_lines(joined.open, shape);
    } else if (!joined.open.empty()) {
        shape.mark(Issue::repaired);
    }
}

} // namespace osmdex
