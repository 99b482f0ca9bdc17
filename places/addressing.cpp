#include "places/addressing.hpp"

#include "base/algorithms.hpp"
#include "names/words.hpp"
#include <cmath>
#include <unicode/locid.h>

namespace osmdex {
namespace {

/// The landmarks that have a say in the address of one point.
class Surroundings {
public:
    Surroundings(Location point, Gazetteer& gazetteer, PlaceReader& reader) : m_near(gazetteer.around(point, reader)) {
        for (const LandmarkPtr& landmark : *m_near) {
            if (landmark->contains(point)) {
                m_areas.push_back(landmark.get());
            } else if (const double remoteness = landmark->is_node() ? landmark->remoteness(point) : INFINITY;
                       std::isfinite(remoteness)) {
                m_nodes.emplace_back(remoteness, landmark.get());
            }
        }

        std::ranges::stable_sort(m_nodes, {}, &std::pair<double, const Landmark*>::first);
        // A node does not reach across the border of a municipality, a county or a country.
        const Landmark* border = area(&Landmark::stops_nodes);
        std::erase_if(m_nodes, [&](const auto& node) {
            if (border != nullptr && !border->contains(node.second->facts.point)) {
                return true;
            }
            const LandmarkPtr its_own = gazetteer.border_around(*node.second, reader);
            return its_own && !std::ranges::contains(m_areas, its_own->object, &Landmark::object);
        });
    }

    /// Innermost first.
    const std::vector<const Landmark*>& areas() const { return m_areas; }

    const Landmark* municipality() const {
        return area([](const Landmark& one) { return one.facts.level == 7 || one.facts.level == 8; });
    }

    /// `tagged` is the name that the object's own tags give to that part of its address, if any.
    const Landmark* part(Layer layer, std::string_view tagged) const {
        if (layer == Layer::city) {
            return town(tagged);
        }
        const Landmark* found = area([&](const Landmark& one) {
            const bool is_part_of_address =
                one.facts.level > 0 || reach_of_place(one.facts.place) > 0 || layer > Layer::city;
            return one.facts.layer == layer && is_part_of_address;
        });
        return found != nullptr ? found : node(layer, tagged);
    }

    /// The one with the tagged name, or else the likeliest.
    const Landmark* node(Layer layer, std::string_view tagged) const {
        const std::string name = joined(words_of(tagged));
        const Landmark* likeliest = nullptr;
        for (const auto& [remoteness, one] : m_nodes) {
            if (one->facts.layer == layer &&
                (likeliest == nullptr || (one->plain_name == name && likeliest->plain_name != name))) {
                likeliest = one;
            }
        }
        return likeliest;
    }

    std::string country_code() const {
        const Landmark* coded =
            area([](const Landmark& one) { return one.facts.level == 2 && !one.facts.country_code.empty(); });
        coded = coded != nullptr ? coded : area([](const Landmark& one) { return !one.facts.country_code.empty(); });
        for (const auto& [remoteness, one] : m_nodes) {
            coded = coded == nullptr && !one->facts.country_code.empty() ? one : coded;
        }
        return coded != nullptr ? coded->facts.country_code : "";
    }

    template <typename Test>
    const Landmark* area(Test test) const {
        const auto found = std::ranges::find_if(m_areas, [&](const Landmark* one) { return std::invoke(test, *one); });
        return found != m_areas.end() ? *found : nullptr;
    }

private:
    const Landmark* town(std::string_view tagged) const {
        const auto kind_of = [&](const Landmark& one) -> std::string_view {
            const auto own =
                std::ranges::find_if(m_nodes, [&](const auto& node) { return one.is_outline_of(*node.second); });
            return one.facts.level > 8
                       ? ""
                       : std::string_view(own != m_nodes.end() && !one.facts.centre ? own->second->facts.place
                                                                                    : one.facts.place);
        };
        // A city or a town has all within its border, where its parishes may have the level that towns have elsewhere.
        // A municipality that is named after a village may have several.
        for (const Landmark* found :
             {area([&](const Landmark& one) { return kind_of(one) == "city"; }),
              area([&](const Landmark& one) { return kind_of(one) == "town"; }), area([&](const Landmark& one) {
                  return one.facts.level == 8 ? kind_of(one) != "village"
                                              : one.facts.level == 0 && one.facts.place == "village";
              })}) {
            if (found != nullptr) {
                return found;
            }
        }
        const Landmark* village = node(Layer::city, tagged);
        const Landmark* outline = area([&](const Landmark& one) {
            return village != nullptr ? one.is_outline_of(*village) : one.facts.layer == Layer::city;
        });
        return outline != nullptr ? outline : village;
    }

    std::shared_ptr<const Gazetteer::Landmarks> m_near;
    std::vector<const Landmark*> m_areas;
    std::vector<std::pair<double, const Landmark*>> m_nodes; ///< the likeliest first
};

/// For a country whose boundary is not in the data.
NameTags country_names(const std::string& code) {
    thread_local std::map<std::string, NameTags> known;
    const auto [entry, is_new] = known.try_emplace(code);
    if (is_new) {
        for (const std::string_view language : address_languages) {
            icu::UnicodeString name;
            icu::Locale("", code.c_str()).getDisplayCountry(icu::Locale(std::string(language).c_str()), name);
            name.toUTF8String(entry->second[language == "en" ? "name" : "name:" + std::string(language)]);
        }
    }
    return entry->second;
}

void name_country(Place& place) {
    if (!place.country_code.empty() && place.layer != Layer::country && !place.address.contains(Layer::country)) {
        place.address[Layer::country] = country_names(place.country_code);
    }
}

/// Whether an area's place is that of a node.
bool has_own_node(const Landmark& area, Gazetteer& gazetteer, PlaceReader& reader) {
    Gazetteer::Landmarks nodes;
    if (area.facts.centre) {
        nodes = {gazetteer.landmark({Type::node, *area.facts.centre}, reader)};
    } else if (area.is_local_area()) {
        nodes = gazetteer.find(PlaceSet::nodes(), area.boxes, reader);
    }
    // Only an area around the node can give it its names, so one that is cut stays if it has further names.
    const auto loses_no_name = [&](const NameTags& of_node) {
        const auto is_kept = [&](const auto& name) {
            return std::ranges::contains(of_node, name.second, &NameTags::value_type::second);
        };
        return area.outline || !area.own_names || std::ranges::all_of(*area.own_names, is_kept);
    };
    return std::ranges::any_of(nodes, [&](const LandmarkPtr& node) {
        return node && node->own_names && area.is_outline_of(*node) && loses_no_name(*node->own_names);
    });
}

void take_over_outlines(Place& place, const Landmark& node, const Surroundings& surroundings) {
    for (const Landmark* area : surroundings.areas()) {
        if (area->own_names && area->is_outline_of(node)) {
            add_names(place.names, *area->own_names);
            if (place.extent.empty()) {
                std::ranges::for_each(area->boxes, [&](const Box& box) { place.extent.extend(box); });
            }
        }
    }
}

/// Returns the town, unless that is known only from the object's tags.
const Landmark* fill_address(Place& place, const Surroundings& surroundings) {
    const Landmark* town = nullptr;
    const auto also_in = [&](const NameTags& names) { place.also_in.emplace_back(shown_name(names)); };
    for (const Layer layer :
         {Layer::locality, Layer::district, Layer::city, Layer::county, Layer::state, Layer::country}) {
        const auto tagged = place.address.extract(layer);
        const std::string_view tagged_name = tagged && place.line_name.empty() ? shown_name(tagged.mapped()) : "";
        const Landmark* found = surroundings.part(layer, tagged_name);
        if (tagged) {
            also_in(tagged.mapped());
        }
        if (layer <= place.layer && place.layer != Layer::other) {
            continue;
        }
        if (found != nullptr) {
            place.address[layer] = found->facts.names;
            town = layer == Layer::city ? found : town;
        } else if (tagged) {
            place.address[layer] = tagged.mapped();
        }
    }
    if (const Landmark* municipality = surroundings.municipality();
        municipality != nullptr && place.layer == Layer::city &&
        municipality->plain_name != joined(words_of(shown_name(place.names)))) {
        place.address.try_emplace(Layer::county, municipality->facts.names); // a village is known by it
    }
    for (const Landmark* area : surroundings.areas()) {
        if (area->facts.layer != Layer::other && area->object != place.object &&
            (area->facts.layer >= place.layer || place.layer == Layer::other)) {
            also_in(area->facts.names);
        }
        if (place.postcode.empty() && place.layer <= Layer::district) {
            place.postcode = area->facts.postcode;
        }
    }
    if (const Landmark* village = surroundings.node(Layer::city, ""); village != nullptr && place.layer < Layer::city &&
                                                                      town != nullptr && village != town &&
                                                                      !town->is_outline_of(*village)) {
        place.address.try_emplace(Layer::district, village->facts.names);
    }
    if (const std::string code = surroundings.country_code();
        !code.empty() && (place.layer != Layer::country || place.country_code.empty())) {
        place.country_code = code;
    }
    name_country(place);
    sort_unique(place.also_in);
    for (const auto& [layer, names] : place.address) {
        std::erase(place.also_in, shown_name(names));
    }
    return town;
}

} // namespace

std::optional<AddressedPlace> with_address(Place place, Gazetteer& gazetteer, PlaceReader& reader) {
    const bool may_be_landmark = place.layer > Layer::street && place.layer != Layer::other;
    const LandmarkPtr own = may_be_landmark ? gazetteer.landmark(place.object, reader) : nullptr;
    if (own && !own->is_node() && has_own_node(*own, gazetteer, reader)) {
        return std::nullopt;
    }
    if (own && !own->facts.country_code.empty()) {
        place.country_code = own->facts.country_code;
    }
    // The point of an area that the extract's edge has cut is on its border, and so may be in its neighbour.
    if (own && !own->is_node() && !own->outline) {
        name_country(place);
        return AddressedPlace{std::move(place), std::nullopt};
    }
    if (place.street.empty() && !place.housenumber.empty()) {
        place.street = reader.associated_street(place.object);
    }
    const Surroundings surroundings(place.points[0], gazetteer, reader);
    if (own && own->is_node()) {
        take_over_outlines(place, *own, surroundings);
    }

    const Landmark* town = fill_address(place, surroundings);
    const auto line =
        place.line_name.empty() ? std::nullopt : std::optional(LineId::of(place, town, surroundings.municipality()));
    return AddressedPlace{std::move(place), line};
}

} // namespace osmdex
