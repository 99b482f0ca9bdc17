#include "places/landmark.hpp"

#include <cmath>
#include <numbers>

namespace osmdex {
namespace {

struct PlaceValue {
    std::string_view value;
    Layer layer;
    double reach;
};

constexpr std::array<PlaceValue, 15> place_values{{{"country", Layer::country, 0},
                                                   {"state", Layer::state, 0},
                                                   {"province", Layer::state, 0},
                                                   {"county", Layer::county, 0},
                                                   {"municipality", Layer::city, 0},
                                                   {"city", Layer::city, furthest_reach},
                                                   {"town", Layer::city, 5000},
                                                   {"village", Layer::city, 2500},
                                                   {"borough", Layer::district, 3000},
                                                   {"suburb", Layer::district, 1500},
                                                   {"hamlet", Layer::district, 1000},
                                                   {"quarter", Layer::locality, 600},
                                                   {"neighbourhood", Layer::locality, 400},
                                                   {"locality", Layer::locality, 0},
                                                   {"square", Layer::locality, 0}}};

PlaceValue find_place_value(std::string_view value) {
    const auto* found = std::ranges::find(place_values, value, &PlaceValue::value);
    return found != place_values.end() ? *found : PlaceValue{value, Layer::other, 0};
}

} // namespace

Layer layer_of_place(std::string_view value) {
    return find_place_value(value).layer;
}

double reach_of_place(std::string_view value) {
    return find_place_value(value).reach;
}

Layer layer_of_level(int admin_level) {
    using enum Layer;
    constexpr std::array layers{other,  other, country, state,    state,    county,
                                county, city,  city,    district, district, locality};
    return layers.at(std::min<size_t>(admin_level, layers.size() - 1));
}

bool Landmark::is_outline_of(const Landmark& node) const {
    if (facts.centre) {
        return *facts.centre == node.object.id && (!outline || contains(node.facts.point));
    }
    const bool is_namesake = (!plain_name.empty() && plain_name == node.plain_name) ||
                             (!facts.wikidata.empty() && facts.wikidata == node.facts.wikidata);
    return is_local_area() && node.facts.reach > 0 && is_namesake && contains(node.facts.point);
}

double Landmark::remoteness(Location point) const {
    constexpr double metres_per_degree = 111'200;
    const double east =
        std::remainder(point.lon() - facts.point.lon(), 360) * std::cos(facts.point.lat() * std::numbers::pi / 180);
    const double metres = std::hypot(east, point.lat() - facts.point.lat()) * metres_per_degree;
    const bool is_in_reach =
        metres < facts.reach && std::ranges::any_of(boxes, [&](const Box& box) { return box.contains(point); });
    return is_in_reach ? metres / std::pow(facts.reach, 0.75) : INFINITY;
}

} // namespace osmdex
