#pragma once

#include "base/error.hpp"
#include "base/strings.hpp"
#include "geometry/shape.hpp"

namespace osmdex {

/// Calls `visit(kind, coordinates)` for each point, line and polygon in a GeoJSON geometry, feature or collection. Type
/// names may be in any case.
///
/// Users' areas and the server's hits are parsed by different libraries. `Access` reads their values, with `member`,
/// `items`, `text` and `is_null`, and throws where one has another form.
template <typename Access, typename Value, typename Visit>
void for_each_piece(const Value& geojson, const Visit& visit) {
    if (Access::is_null(geojson)) {
        return;
    }
    const std::string type = lower_case(Access::text(Access::member(geojson, "type")));
    if (type == "feature") {
        return for_each_piece<Access>(Access::member(geojson, "geometry"), visit);
    }
    if (type == "featurecollection" || type == "geometrycollection") {
        const char* list = type == "featurecollection" ? "features" : "geometries";
        for (const Value& member : Access::items(Access::member(geojson, list))) {
            for_each_piece<Access>(member, visit);
        }
        return;
    }
    const bool is_multiple = type.starts_with("multi");
    const std::string_view single = std::string_view(type).substr(is_multiple ? 5 : 0);
    if (single != "point" && single != "linestring" && single != "polygon") {
        fail("\"{}\" is not a GeoJSON type", type);
    }
    const Kind kind = single == "point" ? Kind::point : (single == "polygon" ? Kind::polygon : Kind::line);
    const Value& coordinates = Access::member(geojson, "coordinates");
    if (!is_multiple) {
        return visit(kind, coordinates);
    }
    for (const Value& piece : Access::items(coordinates)) {
        visit(kind, piece);
    }
}

} // namespace osmdex
