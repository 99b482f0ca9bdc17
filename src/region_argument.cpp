#include "src/region_argument.hpp"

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

} // namespace osmdex
