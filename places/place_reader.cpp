#include "places/place_reader.hpp"

#include "base/strings.hpp"
#include "geometry/area_rule.hpp"
#include "geometry/centroid.hpp"
#include "geometry/distance.hpp"
#include "geometry/label_point.hpp"
#include "names/importance.hpp"
#include "names/name_keys.hpp"
#include "osm/place_roles.hpp"
#include "places/interpolation.hpp"
#include <cmath>

namespace osmdex {
namespace {

std::string text_of_tag(const Object& object, std::string_view key) {
    return std::string(trim(object.tag(key).value_or("")));
}

NameTags names_of(const Object& object) {
    NameTags names;
    for (const Tag& tag : object.tags) {
        if (holds_name(tag.key) && !trim(tag.value).empty()) {
            names.emplace(tag.key, tag.value);
        }
    }
    return names;
}

/// Two capital letters, from the first of these tags that begins with a country's code; else empty.
std::string country_code_in(const Object& object, std::initializer_list<const char*> keys) {
    for (const char* key : keys) {
        std::string code = text_of_tag(object, key);
        code.resize(std::min(code.find('-'), code.size()));
        if (const auto parsed = parse_country_code(code)) {
            return *parsed;
        }
    }
    return "";
}

/// Fills in the parts of the address that are still missing.
void take_address_tags(const Object& object, Place& place) {
    constexpr std::array<std::pair<const char*, Layer>, 11> parts{{{"addr:city", Layer::city},
                                                                   {"addr:town", Layer::city},
                                                                   {"addr:village", Layer::city},
                                                                   {"addr:suburb", Layer::district},
                                                                   {"addr:district", Layer::district},
                                                                   {"addr:hamlet", Layer::district},
                                                                   {"addr:quarter", Layer::locality},
                                                                   {"addr:neighbourhood", Layer::locality},
                                                                   {"addr:county", Layer::county},
                                                                   {"addr:state", Layer::state},
                                                                   {"addr:province", Layer::state}}};
    const auto take = [&](std::string& part, const char* key) {
        part = part.empty() ? text_of_tag(object, key) : part;
    };
    take(place.street, "addr:street");
    take(place.street, "addr:place"); // where houses are numbered by the village or the block
    take(place.postcode, "addr:postcode");
    take(place.postcode, "postal_code");
    place.country_code = place.country_code.empty() ? country_code_in(object, {"addr:country"}) : place.country_code;
    for (const auto& [key, layer] : parts) {
        if (const std::string name = text_of_tag(object, key); !name.empty()) {
            place.address.try_emplace(layer, NameTags{{"name", name}});
        }
    }
}

Layer layer_of(const Object& object, const Tag& kind) {
    if (const int level = admin_level(object); level > 0) {
        return layer_of_level(level);
    }
    if (kind.key == "place" && kind.value != "house" && kind.value != "yes") {
        return layer_of_place(kind.value);
    }
    if (kind.key == "highway" && object.type != Type::node && kind.value != "platform" && kind.value != "bus_stop") {
        return Layer::street;
    }
    constexpr std::array<std::string_view, 4> keys_of_land{"natural", "waterway", "landuse", "boundary"};
    return std::ranges::contains(keys_of_land, kind.key) ? Layer::other : Layer::house;
}

/// So that a search by position finds a long street from anywhere on it.
std::vector<Location> points_along(const Measured& line) {
    constexpr double metres_apart = 100;
    constexpr double most_points = 200;
    const auto count = static_cast<int>(std::min(std::round(line.measures().length / metres_apart), most_points));
    std::vector<Location> points;
    for (int i = 0; count > 1 && i < count; ++i) {
        const std::vector<Part>& parts = line.shape().parts;
        const double position = (i + 0.5) / count * static_cast<double>(parts.size());
        points.push_back(
            point_along(line.shape().points_of(parts[static_cast<size_t>(position)]), position - std::floor(position)));
    }
    return points;
}

/// A node without tags is none, whatever a script makes of it. Of relations, only areas are places.
/// A way of a boundary often repeats the name of its relation.
bool can_be_place(const Object& object) {
    if (object.type == Type::relation) {
        return mapped_kind(object) == Kind::polygon;
    }
    return object.type == Type::node ? !object.tags.empty()
                                     : main_tag(object).key != "boundary" || is_closed_way(object);
}

} // namespace

std::optional<Place> place_of(const Object& object, const Object& mapped, const Measured& shape) {
    Place place;
    place.names = names_of(object);
    place.housenumber = text_of_tag(mapped, "addr:housenumber");
    if ((place.names.empty() && place.housenumber.empty()) || shape.shape().empty()) {
        return std::nullopt;
    }
    const Tag kind = main_tag(object);
    place.object = object.object_id();
    place.key = kind.key;
    place.value = kind.value;
    place.layer = layer_of(object, kind);
    place.importance = importance_of(object, shape.measures().area);
    place.points = {label_point(shape.shape(), centroid(shape.shape()))};
    place.extent = object.type != Type::node ? bounds(shape.shape().points) : Box();
    take_address_tags(mapped, place);
    if (place.layer == Layer::street ||
        (shape.shape().kind == Kind::line && (kind.key == "waterway" || kind.key == "railway"))) {
        place.line_name = place.housenumber.empty() && !is_landmark(mapped) ? line_name(mapped) : "";
        place.length = place.line_name.empty() ? 0 : shape.measures().length + shape.measures().perimeter;
        place.points.append_range(points_along(shape));
    }
    return place;
}

const Object* PlaceReader::find(ObjectId object) {
    m_reader.trim();
    const Object* found = m_reader.find(object, m_source->moment);
    return found != nullptr && found->visible() ? found : nullptr;
}

std::optional<Document> PlaceReader::document_of(const Object& object) {
    MembersAt members(m_reader, m_source->moment);
    try {
        return m_builder.build(object, members);
    } catch (const ScriptError&) {
        return std::nullopt; // it is reported for the object's own document
    }
}

std::vector<Place> PlaceReader::places_of(const Object& object) {
    const auto may_matter = [](const Tag& tag) {
        return tag.key == "addr:housenumber" || tag.key == "addr:interpolation" || holds_name(tag.key);
    };
    if (!(m_source->selection.script || std::ranges::any_of(object.tags, may_matter)) || !can_be_place(object)) {
        return {};
    }
    const auto document = document_of(object);
    if (!document) {
        return {};
    }
    if (object.type == Type::way && object.tag("addr:interpolation") && !object.tag("addr:housenumber")) {
        return interpolate(object);
    }
    std::vector<Place> places;
    if (auto place = place_of(document->object, object, document->built)) {
        places.push_back(std::move(*place));
    }
    return places;
}

std::vector<Place> PlaceReader::places_of(ObjectId object) {
    const Object* found = find(object);
    return found != nullptr ? places_of(*found) : std::vector<Place>();
}

std::vector<Place> PlaceReader::interpolate(const Object& line) {
    std::vector<Place> houses;
    const Object* start = nullptr;
    std::vector<Location> path;
    for (const Id id : line.nodes) {
        const Object* node = m_reader.find({Type::node, id}, m_source->moment);
        if (node == nullptr || !node->location.known()) {
            start = nullptr;
            continue;
        }
        path.push_back(node->location);
        const auto number = node->tag("addr:housenumber");
        if (!number) {
            continue;
        }
        if (start != nullptr) {
            for (const auto& [between, point] :
                 interpolated_houses(*line.tag("addr:interpolation"), *start->tag("addr:housenumber"), *number, path)) {
                Place& house = houses.emplace_back();
                house.object = line.object_id();
                house.part = houses.size();
                house.key = "place";
                house.value = "house";
                house.layer = Layer::house;
                house.points = {point};
                house.housenumber = between;
                for (const Object* tagged : {&line, start, node}) {
                    take_address_tags(*tagged, house);
                }
            }
        }
        start = node;
        path = {node->location};
    }
    return houses;
}

void PlaceReader::find_centre(const Object& relation, Landmark& landmark) {
    for (const Member& member : relation.members) {
        const bool is_label = member.role == "label";
        // The seat of a county or a state is another place, even if it has the same name.
        const bool is_own_seat = member.role == "admin_centre" && landmark.facts.level >= 7;
        const Object* node = member.type == Type::node && (is_label || is_own_seat)
                                 ? m_reader.find({Type::node, member.id}, m_source->moment)
                                 : nullptr;
        if (node != nullptr && is_landmark(*node) &&
            (is_label || (!landmark.facts.centre && joined(words_of(*node->tag("name"))) == landmark.plain_name))) {
            landmark.facts.centre = member.id;
            // A level 7 area is often a group of villages that is named after one of them.
            if (is_label || landmark.facts.level > 7 || node->tag("place") == "city" ||
                node->tag("wikidata") == landmark.facts.wikidata) {
                landmark.facts.place = *node->tag("place");
            }
        }
    }
}

LandmarkPtr PlaceReader::landmark_of(const Object& object) {
    if (!object.visible() || !is_landmark(object)) {
        return nullptr;
    }
    auto landmark = std::make_shared<Landmark>();
    Landmark::Facts& facts = landmark->facts;
    landmark->object = object.object_id();
    facts.level = admin_level(object);
    facts.place = text_of_tag(object, "place");
    facts.layer = facts.level > 0 ? layer_of_level(facts.level) : layer_of_place(facts.place);
    facts.postcode = object.type != Type::node ? text_of_tag(object, "postal_code") : "";
    if (facts.layer == Layer::other && facts.postcode.empty()) {
        return nullptr;
    }
    facts.country_code =
        country_code_in(object, {"ISO3166-1:alpha2", "ISO3166-1", "ISO3166-2", "is_in:country_code", "addr:country"});
    facts.names["name"] = text_of_tag(object, "name");
    for (const std::string_view language : address_languages) {
        const std::string key = "name:" + std::string(language);
        if (const std::string name = text_of_tag(object, key); !name.empty() && name != facts.names["name"]) {
            facts.names[key] = name;
        }
    }
    landmark->plain_name = joined(words_of(facts.names["name"]));
    landmark->facts.wikidata = text_of_tag(object, "wikidata");
    find_centre(object, *landmark);
    if (const auto places = places_of(object); places.size() == 1) {
        landmark->own_names = places[0].names;
    }

    MembersAt members(m_reader, m_source->moment);
    const Shape& shape = m_shapes.build(object, members);
    if (shape.empty()) {
        return nullptr;
    }
    if (object.type == Type::node) {
        facts.point = object.location;
        facts.reach = reach_of_place(facts.place);
        landmark->boxes = boxes_around({facts.point, facts.point}, facts.reach + 1);
    } else if (std::ranges::any_of(shape.parts, &Part::is_ring)) {
        landmark->outline.emplace(shape);
        for (const Part& part : shape.parts) {
            if (part.role == Part::shell) {
                landmark->boxes.push_back(bounds(shape.points_of(part)));
            }
        }
    }
    return landmark;
}

std::string PlaceReader::associated_street(ObjectId house) {
    for (const ObjectId id : m_source->street_relations(house)) {
        const Object* relation = find(id);
        const auto is_the_house = [&](const Member& member) {
            return member.type == house.type && member.id == house.id && member.role != "street";
        };
        if (relation == nullptr || !is_street_relation(*relation) ||
            std::ranges::none_of(relation->members, is_the_house)) {
            continue;
        }
        for (const Member& member : relation->members) {
            const Object* way = member.role == "street" && member.type == Type::way
                                    ? m_reader.find({Type::way, member.id}, m_source->moment)
                                    : nullptr;
            if (way != nullptr && way->tag("name")) {
                return text_of_tag(*way, "name");
            }
        }
        return text_of_tag(*relation, "name");
    }
    return "";
}

} // namespace osmdex
