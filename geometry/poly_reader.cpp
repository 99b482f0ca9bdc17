#include "geometry/poly_reader.hpp"

#include "base/error.hpp"
#include "base/strings.hpp"
#include "geometry/geojson_reader.hpp"
#include "geometry/geos.hpp"

namespace osmdex {
namespace {

std::optional<std::array<double, 2>> position_in(std::string_view line) {
    const size_t gap = std::min(line.find_first_of(" \t"), line.size());
    const auto number = [](std::string_view text) {
        return parse_number<double>(text.substr(text.starts_with('+') ? 1 : 0));
    };
    const auto lon = number(line.substr(0, gap));
    const auto lat = number(trim(line.substr(gap)));
    return lon && lat ? std::optional(std::array{*lon, *lat}) : std::nullopt;
}

geos::Geometry polygons_of(const Json& rings) {
    Json polygons = Json::array();
    for (Json ring : rings) {
        if (ring.front() != ring.back()) {
            ring.push_back(Json(ring.front()));
        }
        polygons.push_back({{"type", "Polygon"}, {"coordinates", Json::array({ring})}});
    }
    Shape shape = read_geojson_shape({{"type", "GeometryCollection"}, {"geometries", polygons}}).shape;
    std::erase_if(shape.parts, std::not_fn(&Part::is_ring));
    return geos::collect(GEOS_MULTIPOLYGON, geos::pieces_of(shape));
}

/// Rings that follow each other in the file, and all add to the area or all cut holes.
struct RingRun {
    bool cuts_holes = false;
    Json rings = Json::array();
};

std::vector<RingRun> read_rings(std::string_view text) {
    std::vector<RingRun> runs;
    bool is_in_ring = false;
    const std::vector<std::string_view> lines = split(text, '\n');
    for (size_t i = 1; i < lines.size(); ++i) { // the first line is a name
        const std::string_view line = lines[i];
        const bool is_end = lower_case(line) == "end";
        if (line.empty()) {
            continue;
        }
        if (is_end && !is_in_ring) {
            if (!std::ranges::all_of(std::span(lines).subspan(i + 1), &std::string_view::empty)) {
                fail("line {}: more follows the file's last END; to join two files, put their rings into one", i + 1);
            }
            return runs;
        }
        if (is_end) {
            if (runs.back().rings.back().size() < 3) {
                fail("line {}: a ring needs at least three points", i + 1);
            }
            is_in_ring = false;
        } else if (is_in_ring) {
            const auto position = position_in(line);
            if (!position) {
                fail("line {}: expected a longitude and a latitude, or END, and found \"{:.50}\"", i + 1, line);
            }
            runs.back().rings.back().push_back(*position);
        } else {
            if (position_in(line)) {
                fail("line {}: expected the name of a ring; the file's first line is a name of its own", i + 1);
            }
            if (runs.empty() || runs.back().cuts_holes != line.starts_with('!')) {
                runs.push_back({line.starts_with('!')});
            }
            runs.back().rings.push_back(Json::array());
            is_in_ring = true;
        }
    }
    fail("it is neither GeoJSON nor a whole .poly file, which ends with END");
}

} // namespace

Shape read_poly_shape(std::string_view text) {
    geos::Geometry area = geos::collect(GEOS_MULTIPOLYGON, {});
    for (const RingRun& run : read_rings(text)) {
        const auto combine = run.cuts_holes ? GEOSDifferencePrec_r : GEOSUnionPrec_r;
        area = geos::own(combine(geos::context(), area.get(), polygons_of(run.rings).get(), 1));
    }
    Shape shape;
    shape.kind = Kind::polygon;
    geos::append(*area, shape, 2);
    if (shape.empty()) {
        fail("its rings enclose no area");
    }
    return shape;
}

} // namespace osmdex
