#include "osm/object.hpp"

#include "base/strings.hpp"

#include <bit>
#include <cmath>
#include <vector>

namespace osmdex {

std::optional<Type> parse_type(std::string_view name) {
    const auto* found = std::ranges::find(all_types, name, name_of);
    return found == all_types.end() ? std::nullopt : std::optional(*found);
}

std::string to_string(ObjectId object) {
    return fmt::format("{}/{}", name_of(object.type), object.id);
}

std::optional<ObjectId> parse_object_id(std::string_view text) {
    const auto type = parse_type(text.substr(0, text.find('/')));
    const auto id = parse_number<Id>(text.substr(text.find('/') + 1));
    return type && id ? std::optional(ObjectId{*type, *id}) : std::nullopt;
}

Location Location::from_degrees(double lon, double lat) {
    if (!(std::abs(lon) <= 180 && std::abs(lat) <= 90)) {
        return {};
    }
    return {static_cast<int32_t>(std::lround(lon * per_degree)), static_cast<int32_t>(std::lround(lat * per_degree))};
}

// Most of the output is coordinates, so this makes all the digits at once, without branches.
char* write_degrees(char* target, Degrees degrees) {
    static constexpr auto four_digits = [] {
        std::array<uint32_t, 10'000> table{};
        for (uint32_t n = 0; n < table.size(); ++n) {
            table[n] = (n / 1000 | (n / 100 % 10) << 8U | (n / 10 % 10) << 16U | (n % 10) << 24U);
        }
        return table;
    }();
    static_assert(std::endian::native == std::endian::little);
    constexpr uint64_t zeros = 0x3030303030303030;
    const auto magnitude = static_cast<uint32_t>(std::abs(int64_t{degrees.value}));
    const uint32_t whole = magnitude / Location::per_degree;
    const uint32_t fraction = magnitude % Location::per_degree;
    *target = '-';
    target += degrees.value < 0 ? 1 : 0;

    const unsigned unused = 1U + (whole < 100 ? 1U : 0U) + (whole < 10 ? 1U : 0U);
    const uint64_t whole_text = four_digits[whole] >> (8 * unused) | zeros;
    std::memcpy(target, &whole_text, 4);
    target += 4 - unused;

    // Eight digits, of which the first is always 0 and becomes the point.
    const uint64_t digits = four_digits[fraction / 10'000] | uint64_t{four_digits[fraction % 10'000]} << 32U;
    const uint64_t fraction_text = (digits | zeros) - ('0' - '.');
    std::memcpy(target, &fraction_text, 8);
    return target + 8 - (degrees.decimals == Degrees::Decimals::fewest ? std::countl_zero(digits) / 8 : 0);
}

bool has_same_tags(const Object& one, const Object& other) {
    if (one.tags.size() != other.tags.size() || std::ranges::equal(one.tags, other.tags)) {
        return one.tags.size() == other.tags.size();
    }
    const auto sorted = [](const Object& object) {
        std::vector<Tag> tags(object.tags.begin(), object.tags.end());
        std::ranges::sort(tags);
        return tags;
    };
    return sorted(one) == sorted(other);
}

bool has_same_content(const Object& one, const Object& other) {
    return one.state == other.state && one.location == other.location && has_same_tags(one, other) &&
           std::ranges::equal(one.nodes, other.nodes) && std::ranges::equal(one.members, other.members);
}

} // namespace osmdex
