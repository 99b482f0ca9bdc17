#include "src/region_argument.hpp"

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/strings.hpp"

#include "geometry/poly_reader.hpp"
#include <cmath>
#include <set>

namespace osmdex {
namespace {

bool is_inline_json(const std::string& argument) {
    return trim(argument).starts_with('{');
}

std::string source_name(const std::string& argument) {
    return is_inline_json(argument) ? "the GeoJSON given" : (argument == "-" ? "standard input" : argument);
}

/// For each feature, what it has at the first of the JSON pointers where it has anything.
std::vector<std::string> names_of(const Json& features, std::initializer_list<const char*> pointers) {
    std::vector<std::string> names;
    for (const Json& feature : features) {
        const auto* pointer = std::ranges::find_if(pointers, [&](const char* at) {
            return json_at(feature, at).is_string() || json_at(feature, at).is_number();
        });
        const Json name =
            pointer != pointers.end() ? json_at(feature, *pointer) : Json(fmt::format("boundary{}", names.size() + 1));
        names.push_back(name.is_string() ? name.get<std::string>() : name.dump());
    }
    return names;
}

std::string text_of_argument(const std::string& argument) {
    return is_inline_json(argument) ? argument : read_text_file(argument == "-" ? "/dev/stdin" : argument);
}

/// The first line of a .poly file is a name, which may be anything.
bool is_poly(const std::string& argument, const std::string& text) {
    return lower_case(argument).ends_with(".poly") ||
           (!is_inline_json(text) && lower_case(trim(text)).ends_with("end"));
}

Region region_in_text(const std::string& argument, const std::string& text) {
    if (!is_poly(argument, text)) {
        return Region::from_geojson(parse_json(text, source_name(argument)), source_name(argument));
    }
    try {
        return Region(read_poly_shape(text));
    } catch (const Error& error) {
        fail("{}: {}", source_name(argument), error.what());
    }
}

} // namespace

RegionChoice read_region_argument(const std::string& argument) {
    if (const auto object = parse_object_id(argument)) {
        return {*object};
    }
    const bool is_box = argument != "-" && argument.find_first_not_of("0123456789+-.,e ") == std::string::npos;
    return {is_box ? Region::from_box(argument) : region_in_text(argument, text_of_argument(argument))};
}

RegionChoice read_area_argument(const std::string& argument) {
    RegionChoice area = read_region_argument(argument);
    if (const auto* region = std::get_if<Region>(&area.given)) {
        region->require_area(source_name(argument));
    }
    return area;
}

std::map<std::string, Region> read_boundaries(const std::string& argument) {
    const std::string text = text_of_argument(argument);
    if (is_poly(argument, text)) {
        return {{"boundary1", region_in_text(argument, text)}};
    }
    const Json geojson = parse_json(text, source_name(argument));
    const std::string source = source_name(argument);
    const Json features = json_at(geojson, "/features").is_array() ? geojson["features"] : Json::array({geojson});
    std::vector<std::string> names = names_of(features, {"/properties/id", "/properties/name", "/id"});
    if (std::set(names.begin(), names.end()).size() < names.size()) {
        names = names_of(features, {"/id", "/properties/id", "/properties/@id", "/properties/name"});
    }
    std::map<std::string, Region> boundaries;
    std::vector<std::string> not_areas;
    for (size_t i = 0; i < names.size(); ++i) {
        const std::string feature = fmt::format("{}, {}", source, names[i]);
        const auto [boundary, is_new] = boundaries.emplace(names[i], Region::from_geojson(features[i], feature));
        if (!is_new) {
            fail("{}: two boundaries are called \"{}\"; give each feature its own `id`", source, names[i]);
        }
        if (!boundary->second.is_area()) {
            not_areas.push_back(names[i]);
        }
    }
    if (!not_areas.empty()) {
        boundaries.at(not_areas[0])
            .require_area(fmt::format("{}: each of {:.500}", source, fmt::to_string(fmt::join(not_areas, ", "))));
    }
    return boundaries;
}

Location parse_point(const std::string& text) {
    const auto parts = split(text, ',');
    const auto degrees = [&](size_t i) { return parse_number<double>(parts[i]).value_or(NAN); };
    const Location point = parts.size() == 2 ? Location::from_degrees(degrees(0), degrees(1)) : Location{};
    if (!point.known()) {
        fail<UsageError>("\"{}\" is not a point: give the longitude and then the latitude, as in 7.4246,43.7384", text);
    }
    return point;
}

} // namespace osmdex
