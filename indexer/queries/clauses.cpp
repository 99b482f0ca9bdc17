#include "indexer/queries/clauses.hpp"

#include "base/error.hpp"
#include "geometry/geojson.hpp"
#include "geometry/margin.hpp"

namespace osmdex::clause {
namespace {

Json combined(const char* occurrence, const std::vector<Json>& clauses, const Json& neutral, const Json& decisive) {
    Json kept = Json::array();
    for (const Json& clause : clauses) {
        if (clause == decisive) {
            return clause;
        }
        if (clause.contains("bool") && clause["bool"].size() == 1 && clause["bool"].contains(occurrence)) {
            kept.insert(kept.end(), clause["bool"][occurrence].begin(), clause["bool"][occurrence].end());
        } else if (clause != neutral) {
            kept.push_back(clause);
        }
    }
    return kept.empty() ? neutral : (kept.size() == 1 ? kept[0] : Json{{"bool", {{occurrence, kept}}}});
}

Json related(const std::string& field, const char* relation, const Json& shape) {
    return {{"geo_shape", {{field, {{"relation", relation}, {"shape", shape}}}}}};
}

Json envelope(const Box& box) {
    return {{"type", "envelope"}, {"coordinates", {{box.min.lon(), box.max.lat()}, {box.max.lon(), box.min.lat()}}}};
}

/// OpenSearch refuses a repeated point, which GEOS can leave in a union.
Json geometry_of(const Shape& given) {
    Shape shape;
    shape.kind = given.kind;
    for (const Part& part : given.parts) {
        std::vector<Location> path;
        std::ranges::unique_copy(given.points_of(part), std::back_inserter(path));
        shape.add(path.size() == 1 ? Part::point : part.role, path);
    }
    Text text;
    write_geometry(shape, TypeNames::lower_case, text);
    return Json::parse(text.view());
}

} // namespace

Json everything() {
    return {{"match_all", Json::object()}};
}

Json nothing() {
    return {{"match_none", Json::object()}};
}

Json all_of(const std::vector<Json>& clauses) {
    return combined("filter", clauses, everything(), nothing());
}

Json any_of(const std::vector<Json>& clauses) {
    return combined("should", clauses, nothing(), everything());
}

Json none_of(const Json& clause) {
    if (clause == everything() || clause == nothing()) {
        return clause == nothing() ? everything() : nothing();
    }
    return {{"bool", {{"must_not", Json::array({clause})}}}};
}

Json term(const std::string& field, const Json& value) {
    const bool is_list = value.is_array() && value.size() != 1;
    return {{is_list ? "terms" : "term", Json::object({{field, value.is_array() && !is_list ? value[0] : value}})}};
}

Json exists(const std::string& field) {
    return {{"exists", {{"field", field}}}};
}

Json range(const std::string& field, const Json& bounds) {
    return {{"range", {{field, bounds}}}};
}

Json intersects(const std::vector<Box>& boxes, const std::string& field) {
    std::vector<Json> clauses;
    for (const Box& box : boxes) {
        // The servers round a box inwards, which would lose what lies on its border.
        const auto widened = [](Location corner, int step) {
            return Location{std::clamp(corner.x + step, -Location::max_x, Location::max_x),
                            std::clamp(corner.y + step, -Location::max_y, Location::max_y)};
        };
        clauses.push_back(related(field, "intersects", envelope({widened(box.min, -1), widened(box.max, 1)})));
    }
    return any_of(clauses);
}

Json intersects(const Region& region) {
    return region.is_boxes() && region.boxes().size() <= 2
               ? intersects(region.boxes())
               : related("shape", "intersects", geometry_of(region.shape()));
}

Json within(const Region& region) {
    region.require_area("--within");
    // Servers do not count a shape as within a region if it touches the border, as an outer district touches its
    // city's. So the region is grown a little.
    return related("shape", "within", geometry_of(with_margin(region.shape(), 2)));
}

} // namespace osmdex::clause
