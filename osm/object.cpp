#include "osm/object.hpp"

#include <charconv>
#include <cmath>

namespace osmdex {

std::optional<Type> parse_type(std::string_view name) {
    const auto* found = std::ranges::find(all_types, name, name_of);
    return found == all_types.end() ? std::nullopt : std::optional(*found);
}

std::string to_string(ObjectId object) {
    return fmt::format("{}/{}", name_of(object.type), object.id);
}

Location Location::from_degrees(double lon, double lat) {
    if (!(std::abs(lon) <= 180 && std::abs(lat) <= 90)) {
        return {};
    }
    return {static_cast<int32_t>(std::lround(lon * per_degree)), static_cast<int32_t>(std::lround(lat * per_degree))};
}

Text& operator<<(Text& out, Degrees degrees) {
    constexpr size_t longest = sizeof("-180.1234567");
    constexpr size_t decimals = 7;
    const size_t start = out.size();
    char* const first = out.extend(longest);
    char* next = first;
    if (degrees.value < 0) {
        *next++ = '-';
    }
    const auto magnitude = static_cast<uint32_t>(std::abs(int64_t{degrees.value}));
    next = std::to_chars(next, first + longest, magnitude / Location::per_degree).ptr;
    // A leading 1 keeps the fraction's zeros, and then makes room for the point.
    std::to_chars(next, first + longest, Location::per_degree + magnitude % Location::per_degree);
    *next = '.';
    next += 1 + decimals;
    if (degrees.decimals == Degrees::Decimals::fewest) {
        while (next[-1] == '0') {
            --next;
        }
        next -= next[-1] == '.' ? 1 : 0;
    }
    out.truncate(start + static_cast<size_t>(next - first));
    return out;
}

} // namespace osmdex
