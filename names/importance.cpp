#include "names/importance.hpp"

#include "base/strings.hpp"
#include "names/name_keys.hpp"
#include "osm/tag_values.hpp"
#include <cmath>
#include <map>

namespace osmdex {
namespace {

double weight_of_kind(const Object& object) {
    // A key alone stands for its other values.
    static const std::map<Tag, double> weights{{{"place", "continent"}, 0.7},
                                               {{"place", "country"}, 0.65},
                                               {{"place", "city"}, 0.6},
                                               {{"place", "state"}, 0.55},
                                               {{"place", "town"}, 0.52},
                                               {{"place", "village"}, 0.45},
                                               {{"place", "province"}, 0.45},
                                               {{"place", "region"}, 0.4},
                                               {{"place", "municipality"}, 0.4},
                                               {{"place", "county"}, 0.4},
                                               {{"place", "borough"}, 0.38},
                                               {{"place", "suburb"}, 0.35},
                                               {{"place", "island"}, 0.33},
                                               {{"place", "hamlet"}, 0.3},
                                               {{"place", "quarter"}, 0.28},
                                               {{"place", "neighbourhood"}, 0.25},
                                               {{"place", "house"}, 0.05},
                                               {{"place", "yes"}, 0.05},
                                               {{"place", ""}, 0.14},
                                               {{"aeroway", "aerodrome"}, 0.25},
                                               {{"railway", "station"}, 0.18},
                                               {{"natural", ""}, 0.13},
                                               {{"historic", ""}, 0.14},
                                               {{"tourism", "attraction"}, 0.17},
                                               {{"tourism", "museum"}, 0.16},
                                               {{"tourism", "information"}, 0.02},
                                               {{"amenity", "university"}, 0.16},
                                               {{"amenity", "hospital"}, 0.15},
                                               {{"amenity", "parking"}, 0.05},
                                               {{"highway", ""}, 0.14},
                                               {{"highway", "service"}, 0.11},
                                               {{"highway", "footway"}, 0.11},
                                               {{"highway", "path"}, 0.11},
                                               {{"highway", "bus_stop"}, 0.03},
                                               {{"highway", "platform"}, 0.02},
                                               {{"railway", ""}, 0.04},
                                               {{"public_transport", ""}, 0.02},
                                               {{"building", ""}, 0.07}};
    constexpr std::array by_admin_level{0.0, 0.6, 0.6, 0.5, 0.5, 0.42, 0.38, 0.35, 0.33, 0.25};
    if (const int level = admin_level(object); level > 0) {
        return by_admin_level.at(std::min<size_t>(level, by_admin_level.size() - 1));
    }
    const Tag kind = main_tag(object);
    const auto found = weights.contains(kind) ? weights.find(kind) : weights.find({kind.key, ""});
    return found != weights.end() ? found->second : 0.1;
}

/// From 0 at `least` or below to 1 at `most` or above, on a scale of logarithms.
double share_between(double value, double least, double most) {
    return std::log(std::clamp(value, least, most) / least) / std::log(most / least);
}

} // namespace

Tag main_tag(const Object& object) {
    // The first that an object has decides. A street stays a street if it is also a sight.
    constexpr std::array<std::string_view, 25> keys{
        "place",    "amenity", "shop",       "tourism",          "leisure",  "aeroway",  "aerialway", "historic",
        "office",   "craft",   "healthcare", "emergency",        "club",     "military", "natural",   "mountain_pass",
        "waterway", "railway", "highway",    "public_transport", "man_made", "landuse",  "boundary",  "power",
        "building"};
    if (admin_level(object) > 0) {
        return {"boundary", "administrative"};
    }
    if (const auto highway = object.tag("highway"); highway && object.type == Type::way && *highway != "no") {
        return {"highway", *highway};
    }
    for (const std::string_view key : keys) {
        if (const auto value = object.tag(key); value && *value != "no" && !value->empty()) {
            return {key, *value};
        }
    }
    return {"place", object.tag("addr:housenumber") ? "house" : "yes"};
}

int admin_level(const Object& object) {
    constexpr int deepest = 15;
    const int level = object.tag("boundary") == "administrative" && object.type != Type::node
                          ? parse_number<int>(object.tag("admin_level").value_or("")).value_or(0)
                          : 0;
    return level > 0 && level <= deepest ? level : 0;
}

double importance_of(const Object& object, double square_metres) {
    const auto population = number_in("population", object.tag("population").value_or(""));
    const auto translations = std::ranges::count_if(
        object.tags, [](const Tag& tag) { return tag.key.starts_with("name:") && holds_name(tag.key); });
    const double sum = weight_of_kind(object) + 0.15 * share_between(population.value_or(0), 100, 1e7) +
                       0.05 * share_between(square_metres, 1e3, 1e9) +
                       (object.tag("wikidata") || object.tag("wikipedia") ? 0.05 : 0) +
                       0.15 * share_between(static_cast<double>(translations), 1, 200);
    return std::round(std::min(sum, 1.0) * 1000) / 1000;
}

} // namespace osmdex
