#include "geometry/area_rule.hpp"

#include <unordered_map>

namespace osmdex {
namespace {

struct AreaKey {
    enum Sense { all_but, only };

    Sense sense = all_but;
    std::vector<std::string_view> values;
};

const std::unordered_map<std::string_view, AreaKey>& area_keys() {
    static const auto keys = [] {
        std::unordered_map<std::string_view, AreaKey> table{
            {"natural", {AreaKey::all_but, {"coastline", "cliff", "ridge", "arete", "tree_row"}}},
            {"man_made", {AreaKey::all_but, {"cutline", "embankment", "pipeline"}}},
            {"aeroway", {AreaKey::all_but, {"taxiway"}}},
            {"highway", {AreaKey::only, {"services", "rest_area", "escape", "elevator"}}},
            {"waterway", {AreaKey::only, {"riverbank", "dock", "boatyard", "dam"}}},
            {"barrier", {AreaKey::only, {"city_wall", "ditch", "hedge", "retaining_wall", "wall", "spikes"}}},
            {"railway", {AreaKey::only, {"station", "turntable", "roundhouse", "platform"}}},
            {"power", {AreaKey::only, {"plant", "substation", "generator", "transformer"}}}};
        for (const char* key : {"building", "building:part", "landuse", "amenity", "leisure", "area", "area:highway",
                                "boundary", "place", "shop", "tourism", "historic", "public_transport", "office",
                                "military", "ruins", "craft", "golf", "indoor"}) {
            table[key] = {};
        }
        return table;
    }();
    return keys;
}

bool makes_area(const Tag& tag) {
    const auto rule = area_keys().find(tag.key);
    if (rule == area_keys().end() || tag.value == "no") {
        return false;
    }
    const bool listed = std::ranges::find(rule->second.values, tag.value) != rule->second.values.end();
    return listed == (rule->second.sense == AreaKey::only);
}

} // namespace

Kind mapped_kind(const Object& object) {
    if (object.type == Type::node) {
        return Kind::point;
    }
    if (object.type == Type::way) {
        return is_closed_way(object) && std::ranges::any_of(object.tags, makes_area) && object.tag("area") != "no"
                   ? Kind::polygon
                   : Kind::line;
    }
    const auto type = object.tag("type");
    return type == "multipolygon" || type == "boundary" ? Kind::polygon : Kind::other;
}

} // namespace osmdex
