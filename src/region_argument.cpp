#include "src/region_argument.hpp"

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/strings.hpp"

namespace osmdex {
namespace {

bool is_inline_json(const std::string& argument) {
    return trim(argument).starts_with('{');
}

std::string source_name(const std::string& argument) {
    return is_inline_json(argument) ? "the GeoJSON given" : (argument == "-" ? "standard input" : argument);
}

} // namespace

Json read_json_argument(const std::string& argument) {
    return parse_json(is_inline_json(argument) ? argument : read_text_file(argument == "-" ? "/dev/stdin" : argument),
                      source_name(argument));
}

Region read_region_argument(const std::string& argument) {
    const bool is_box = argument != "-" && argument.find_first_not_of("0123456789+-.,e ") == std::string::npos;
    return is_box ? Region::from_box(argument)
                  : Region::from_geojson(read_json_argument(argument), source_name(argument));
}

std::map<std::string, Region> read_boundaries(const std::string& argument) {
    const Json geojson = read_json_argument(argument);
    const std::string source = source_name(argument);
    const Json features = json_at(geojson, "/features").is_array() ? geojson["features"] : Json::array({geojson});
    std::map<std::string, Region> boundaries;
    for (const Json& feature : features) {
        std::string name = fmt::format("boundary{}", boundaries.size() + 1);
        for (const char* place : {"/id", "/properties/name", "/properties/id"}) {
            if (const Json& given = json_at(feature, place); given.is_string() || given.is_number()) {
                name = given.is_string() ? given.get<std::string>() : given.dump();
            }
        }
        if (!boundaries.emplace(name, Region::from_geojson(feature, fmt::format("{}, {}", source, name))).second) {
            fail("{}: two boundaries are called \"{}\"; give each feature its own `id` property", source, name);
        }
    }
    return boundaries;
}

} // namespace osmdex
